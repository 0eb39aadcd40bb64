import type { Call } from '../../core/reply.ts';
import type { Step, Turn } from '../../core/request.ts';
import { canonical, keyOfCall } from '../canonical.ts';
import type { Check } from '../checks/context.ts';
import { countSteps } from '../work.ts';
import { refuseCalls } from './rule.ts';

/** Maps each distinct call in a round to the results that it got, for the tools in `names` only. */
function resultsIn(round: readonly Step[], names: ReadonlySet<string>): Map<string, string[]> {
  countSteps('schemaSteps', round.length);
  const results = new Map<string, string[]>();
  for (const { call, result: read } of round) {
    if (!names.has(call.name)) continue;
    const key = keyOfCall(call);
    const result = read?.() ?? '';
    if (!results.get(key)?.push(result)) results.set(key, [result]);
  }
  return results;
}

/** Whether every round has the call with the same result. A call whose result changes is polling, not a loop. */
function isStuck(key: string, rounds: readonly Map<string, string[]>[]): boolean {
  if (!rounds.every((round) => round.has(key))) return false;
  const texts = new Set(rounds.flatMap((round) => round.get(key) ?? []));
  return texts.size === 1 || new Set([...texts].map(canonical)).size === 1;
}

function findRepeated(calls: readonly Call[], rounds: readonly Step[][]): Set<Call> {
  const names = new Set(calls.map(({ name }) => name));
  const results = rounds.map((round) => resultsIn(round, names));
  const keys = calls.map(keyOfCall);
  const stuck = new Set([...new Set(keys)].filter((key) => isStuck(key, results)));
  return new Set(calls.filter((_, position) => stuck.has(keys[position] as string)));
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
