// Decides from where calls stand in a message whether the model meant to make them or only to show them.
import type { ModelRequest } from '../../core/request.ts';
import { introducesExample, lastSentence, statesIntent } from './prose.ts';
import type { Passage } from './readers/passage.ts';

export interface Certainty {
  /** The leak is a suspicion, and not a fault. */
  suspected: boolean;
  /** The text may be an example, so repair must not turn it into a call. */
  mayBeExample: boolean;
}

const LIST_ITEM = /^\s*(?:[-*+•#]+|\d+[.)])\s/;
/** A row of a Markdown table need not begin with a bar. */
const TABLE_CELL = /\S \| +$/;
/** A line's start, the end of a sentence, or a word that the markup is attached to. */
const BREAK_BEFORE = /(?:^|[.!?…。！？>\p{Extended_Pictographic}]\s*|[\p{L}\p{N}])$/u;

function judgeKnownMarkup(
  { followedBy, isOneLine, isComplete }: Passage,
  line: string,
  isExample: boolean,
): Certainty | undefined {
  const fault = { suspected: false, mayBeExample: isExample };
  if (isOneLine && TABLE_CELL.test(line)) return undefined;
  const startsSentence = BREAK_BEFORE.test(line.trimStart());
  // Lists are where summaries and comparisons mention markup. A real call after an item is attached to it, or has lines.
  if (LIST_ITEM.test(line))
    return followedBy === 'nothing' && (/[^\s:(]$/.test(line) || !isOneLine) ? fault : undefined;
  if (startsSentence) return followedBy === 'sentence' && isOneLine ? undefined : fault;
  // From here on, the markup begins in the middle of a sentence.
  if (followedBy === 'sentence') return undefined;
  if (!isOneLine) return fault;
  if (followedBy === 'text' || isExample) return undefined;
  if (!isComplete) return statesIntent(lastSentence(line)) ? { suspected: true, mayBeExample: true } : undefined;
  return /[:：]\s*$/.test(line) ? fault : { suspected: true, mayBeExample: !statesIntent(lastSentence(line)) };
}

/** `before` is the end of the message's text before the passage. Returns undefined if the passage is no leak. */
export function judgePlacement(passage: Passage, before: string, request: ModelRequest): Certainty | undefined {
  const { markup, isFenced, followedBy, calls } = passage;
  if (request.wantsJson && markup !== 'known') return undefined;
  const isWeak = calls.some((call) => call.isWeak && (markup === 'none' || call.arguments === undefined));
  const endsMessage = followedBy === 'nothing';
  // Models often fence the JSON of a call. Their own markup is fenced too, but also when a user asks to see it.
  if (before === '' && endsMessage && !isWeak)
    return { suspected: false, mayBeExample: isFenced && markup === 'known' };

  const line = before.slice(before.lastIndexOf('\n') + 1);
  const sentence = lastSentence(before);
  // A reply that must make a call has no use for an example.
  const mustCall = request.toolChoice.mode === 'required';
  const isExample = !mustCall && introducesExample(sentence);
  if (markup === 'known' && !isFenced) return judgeKnownMarkup(passage, line, isExample);

  if (isExample || LIST_ITEM.test(line) || !(endsMessage || followedBy === 'result')) return undefined;
  const isAnnounced = mustCall || statesIntent(sentence);
  if (isFenced) return isAnnounced ? { suspected: true, mayBeExample: isWeak || !mustCall } : undefined;
  const standsAlone = markup === 'other' && BREAK_BEFORE.test(line.trimStart());
  return { suspected: true, mayBeExample: isWeak || !(isAnnounced || standsAlone) };
}
