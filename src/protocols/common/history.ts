import type { Call } from '../../core/reply.ts';
import type { Round, Step, Turn } from '../../core/request.ts';
import type { Json } from '../../util/json/json.ts';
import { contentText } from './reading.ts';

/** The client's answer to a call. */
interface Answer extends Omit<Step, 'call'> {
  callId: string;
}

/**
 * What a message or item of the history adds to the turn: the user's text, one or more calls, or an answer to a call.
 * The last two are parsed on demand.
 */
export type HistoryEntry = { userText: string } | { calls: () => Call[] } | { answer: () => Answer };

/** The entries for calls that have been parsed already. Without a call there are none, so that no round begins. */
export const entriesForCalls = (calls: Call[]): HistoryEntry[] => (calls.length > 0 ? [{ calls: () => calls }] : []);

/** Returns the text in one field of a message or item, without parsing its other fields or an image beside the text. */
export function textIn(item: Json, key: string): string {
  const field = item.peek(key);
  const textParts = (parts: Json) => parts.items().map((part) => ({ text: part.peek('text')?.parse() }));
  return contentText(field?.kind === 'array' ? textParts(field) : field?.parse());
}

/** The calls of one reply, and the answers that stand between it and the next. Both lists have the newest first. */
interface UnreadRound {
  calls: (() => Call[])[];
  answers: (() => Answer)[];
}

/** Rules mostly read the last few rounds, so rounds are parsed from the newest on, and only as far as is asked for. */
function parsedOnDemand(newestFirst: UnreadRound[]): Round[] {
  const parsed: Step[][] = [];
  /** The answers that no later round has a call for, by the call's id, with the oldest last. */
  const unclaimed = new Map<string, Answer[]>();

  function parse({ calls, answers }: UnreadRound): Step[] {
    for (const read of answers) {
      const answer = read();
      const sameId = unclaimed.get(answer.callId) ?? [];
      sameId.push(answer);
      unclaimed.set(answer.callId, sameId);
    }
    const steps = calls.toReversed().flatMap((read) =>
      read().map((call): Step => {
        // Some servers give every call the same id, so the calls of a round take such answers in order.
        const answer = unclaimed.get(call.id)?.pop();
        return answer ? { call, result: answer.result, failed: answer.failed } : { call };
      }),
    );
    for (const { call } of steps) unclaimed.delete(call.id);
    return steps;
  }

  const roundAt = (_: unknown, age: number) => () => {
    while (parsed.length <= age) parsed.push(parse(newestFirst[parsed.length] as UnreadRound));
    return parsed[age] as Step[];
  };
  return newestFirst.map(roundAt).reverse();
}

/** Reads the history from its end, so that nothing before the user's last message is looked at. */
export function readTurn(
  history: Json | undefined,
  entriesOf: (item: Json) => HistoryEntry[],
  isStoredUpstream = false,
): Turn {
  const rounds: UnreadRound[] = [];
  let answers: UnreadRound['answers'] = [];
  for (const item of history?.items().toReversed() ?? []) {
    for (const entry of entriesOf(item).reverse()) {
      if ('userText' in entry) return { userText: entry.userText, rounds: parsedOnDemand(rounds), partial: false };
      const later = rounds.at(-1);
      if ('answer' in entry) answers.push(entry.answer);
      else if (later && answers.length === 0) later.calls.push(entry.calls);
      else {
        rounds.push({ calls: [entry.calls], answers });
        answers = [];
      }
    }
  }
  return { userText: '', rounds: parsedOnDemand(rounds), partial: isStoredUpstream };
}

/** Returns the history with more entries at its end. */
export const appended = (history: Json | undefined, more: unknown[]): unknown =>
  history?.kind === 'array' ? history.append(more) : more;
