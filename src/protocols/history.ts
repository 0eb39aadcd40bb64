import type { Call } from '../core/reply.ts';
import type { Step, Turn } from '../core/request.ts';
import type { Json } from '../util/json/json.ts';
import { contentText } from './wire.ts';

/** What a message or item of the history means for the turn. */
export type Entry =
  { userText: string } | { call: Call } | { resultOf: string; result: () => string; failed?: boolean };

/** The text in one field of a message or item, for which nothing else of it is parsed. */
export const textIn = (item: Json, key: string): string => contentText(item.get(key)?.parse());

/** Reads the history from its end, so that nothing before the user's last message is parsed. */
export function readTurn(
  history: Json | undefined,
  entriesOf: (item: Json) => Entry[],
  isStoredUpstream = false,
): Turn {
  const turn: Turn = { userText: '', rounds: [], partial: isStoredUpstream };
  const items: Entry[][] = [];
  for (const item of history?.items().toReversed() ?? []) {
    const entries = entriesOf(item);
    const [first] = entries;
    if (first && 'userText' in first) {
      Object.assign(turn, { userText: first.userText, partial: false });
      break;
    }
    items.push(entries);
  }

  let open: Step[] | undefined;
  const unanswered = new Map<string, Step[]>();
  for (const entry of items.reverse().flat()) {
    if ('call' in entry) {
      if (!open) {
        open = [];
        turn.rounds.push(open);
      }
      const step = { call: entry.call };
      // Some servers give every call the same id, so a result goes to the first of its round that has none.
      const twins = unanswered.get(entry.call.id)?.filter((twin) => open?.includes(twin)) ?? [];
      unanswered.set(entry.call.id, [...twins, step]);
      open.push(step);
    } else if ('resultOf' in entry) {
      open = undefined;
      const step = unanswered.get(entry.resultOf)?.shift();
      if (step) Object.assign(step, { result: entry.result, failed: entry.failed });
    }
  }
  return turn;
}

/** A history with more at its end. */
export const appended = (history: Json | undefined, more: unknown[]): unknown =>
  history?.kind === 'array' ? history.append(more) : more;
