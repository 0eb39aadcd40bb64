import type { Call } from '../../core/reply.ts';
import type { Round, Step, Turn } from '../../core/request.ts';
import { canonical, keyOfCall } from '../canonical.ts';
import type { Check } from '../checks/context.ts';
import { countSteps } from '../work.ts';
import { refuseCalls } from './rule.ts';

/** Maps each distinct call in a round to its steps, for the tools in `names` only. */
function stepsByCall(round: readonly Step[], names: ReadonlySet<string>): Map<string, Step[]> {
  countSteps('schemaSteps', round.length);
  const steps = new Map<string, Step[]>();
  for (const step of round) {
    if (!names.has(step.call.name)) continue;
    const key = keyOfCall(step.call);
    const sameCall = steps.get(key) ?? [];
    sameCall.push(step);
    steps.set(key, sameCall);
  }
  return steps;
}

/** A call whose result changes is polling, not a loop. */
function haveOneResult(steps: readonly Step[]): boolean {
  const texts = new Set(steps.map(({ result }) => result?.() ?? ''));
  return texts.size === 1 || new Set([...texts].map(canonical)).size === 1;
}

/** Finds the calls that every round has, with the same result. Mostly the newest round shows that there are none. */
function findRepeated(calls: readonly Call[], rounds: readonly Round[]): Set<Call> {
  const names = new Set(calls.map(({ name }) => name));
  const earlier: Map<string, Step[]>[] = [];
  let repeated: { call: Call; key: string }[] | undefined;
  for (const round of rounds.toReversed()) {
    const steps = stepsByCall(round(), names);
    if (steps.size === 0) return new Set();
    repeated = (repeated ?? calls.map((call) => ({ call, key: keyOfCall(call) }))).filter(({ key }) => steps.has(key));
    if (repeated.length === 0) return new Set();
    earlier.push(steps);
  }
  const keys = [...new Set(repeated?.map(({ key }) => key))];
  const stuck = new Set(keys.filter((key) => haveOneResult(earlier.flatMap((steps) => steps.get(key) ?? []))));
  return new Set(repeated?.filter(({ key }) => stuck.has(key)).map(({ call }) => call));
}

/** Refuses a call that was made in each of the last `limit` rounds and got the same result each time. */
export function limitRepeats(limit: number, turn: () => Turn): Check {
  const made = limit === 1 ? 'has just been made' : `gave the same result the last ${limit} times`;
  const message = `this same call ${made}; use that result, try something else, or answer the user`;
  return (choice) => {
    const rounds = choice.calls.length > 0 ? turn().rounds : [];
    if (rounds.length < limit) return [];
    const repeated = findRepeated(choice.calls, rounds.slice(-limit));
    return refuseCalls(choice, 'repeated_call', (call) => (repeated.has(call) ? message : undefined));
  };
}
