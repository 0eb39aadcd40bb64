import type { Call } from '../../core/reply.ts';
import type { Step, Turn } from '../../core/request.ts';
import type { Json } from '../../util/json/json.ts';
import { contentText } from './reading.ts';

/** What a message or item of the history adds to the turn: the user's text, a call, or a call's result. */
export type HistoryEntry =
  { userText: string } | { call: Call } | { resultOf: string; result: () => string; failed?: boolean };

/** Returns the text in one field of a message or item, without parsing its other fields. */
export const textIn = (item: Json, key: string): string => contentText(item.get(key)?.parse());

/** Reads the history from its end, so that nothing before the user's last message is parsed. */
export function readTurn(
  history: Json | undefined,
  entriesOf: (item: Json) => HistoryEntry[],
  isStoredUpstream = false,
): Turn {
  const turn: Turn = { userText: '', rounds: [], partial: isStoredUpstream };
  const items: HistoryEntry[][] = [];
  for (const item of history?.items().toReversed() ?? []) {
    const entries = entriesOf(item);
    const [first] = entries;
    if (first && 'userText' in first) {
      Object.assign(turn, { userText: first.userText, partial: false });
      break;
    }
    items.push(entries);
  }

  let currentRound: Step[] | undefined;
  const byId = new Map<string, { round: Step[]; steps: Step[]; answered: number }>();
  for (const entry of items.reverse().flat()) {
    if ('call' in entry) {
      if (!currentRound) {
        currentRound = [];
        turn.rounds.push(currentRound);
      }
      const step = { call: entry.call };
      // Some servers give every call the same id, so a result is matched to the first unanswered call of its round.
      const sameId = byId.get(entry.call.id);
      if (sameId?.round === currentRound) sameId.steps.push(step);
      else byId.set(entry.call.id, { round: currentRound, steps: [step], answered: 0 });
      currentRound.push(step);
    } else if ('resultOf' in entry) {
      currentRound = undefined;
      const sameId = byId.get(entry.resultOf);
      const step = sameId?.steps[sameId.answered++];
      if (step) Object.assign(step, { result: entry.result, failed: entry.failed });
    }
  }
  return turn;
}

/** Returns the history with more entries at its end. */
export const appended = (history: Json | undefined, more: unknown[]): unknown =>
  history?.kind === 'array' ? history.append(more) : more;
