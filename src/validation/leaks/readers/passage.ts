import type { Tool } from '../../../core/tool.ts';
import type { Cursor } from '../../literals/cursor.ts';
import type { WrittenCall } from '../written-call.ts';
import { type CallGroup, readCall } from './call.ts';
import { type Markup, REASONING_TAG } from './header.ts';
import { isCallTag, readTag } from './tag.ts';

/** Calls that follow each other with only markup between them. */
export interface Passage {
  calls: WrittenCall[];
  markup: Markup;
  isFenced: boolean;
  /** No bracket, string or tag was left open. */
  isComplete: boolean;
  /** It has one line, or it is an unclosed piece of markup with the words of a sentence after it. */
  isOneLine: boolean;
  /** What comes next: nothing, a result that the model made up, the rest of a sentence, or other text. */
  followedBy: 'nothing' | 'result' | 'sentence' | 'text';
}

const MAX_CLOSERS = 32;
/** Closing brackets are included because models often write one too many. */
const CLOSING_MARKS = ['```', '~~~', '}', ']', ')', '/>', '>', ';', ','];
const RESULT_STARTS = ['Observation:', '[Tool result', '[Tool Result', '<tool_res', '<function_res'];
const THREE_WORDS = /\p{L} \p{L}{1,20} \p{L}/u;
const CONTINUES_SENTENCE = /[\p{Ll}\p{Lo}.|*_–—(。，、-]/u;

/** Steps over one tag or mark that may follow a call, and says what it was. */
export function readCloser(cursor: Cursor): 'call tag' | 'bracket' | 'other' | undefined {
  return cursor.attempt(() => {
    const tag = readTag(cursor.skipSpace());
    if (!tag) {
      const mark = cursor.eat(...CLOSING_MARKS);
      if (mark === '```') cursor.take(/`*/y);
      return mark === undefined ? undefined : '])'.includes(mark) ? 'bracket' : 'other';
    }
    // A tag that opens a call which cannot be read is not skipped, since that call would be lost without a word.
    const closes = tag.kind === 'closing' || (tag.isToken && !isCallTag(tag));
    if (!closes || REASONING_TAG.test(tag.name)) return undefined;
    return isCallTag(tag) ? 'call tag' : 'other';
  });
}

function whatFollows(cursor: Cursor): Passage['followedBy'] {
  const gap = cursor.take(/\s*/y);
  if (cursor.atEnd()) return 'nothing';
  if (cursor.sees(...RESULT_STARTS)) return 'result';
  return !gap.includes('\n') && CONTINUES_SENTENCE.test(cursor.text.charAt(cursor.at)) ? 'sentence' : 'text';
}

/** Reads the calls and closing tags after `first`, which began at `start`. */
export function readPassage(cursor: Cursor, tools: readonly Tool[], first: CallGroup, start: number): Passage {
  const lists = [first.calls];
  let { markup, brackets } = first.header;
  for (let closers = 0; closers < MAX_CLOSERS; ) {
    // Inside a list, the markup before the first call stands for all of them.
    const next = cursor.attempt(() => readCall(cursor, tools, brackets > 0 ? markup : 'none'));
    if (next) {
      lists.push(next.calls);
      brackets += next.header.brackets;
      if (next.header.markup === 'known') markup = 'known';
      closers = 0;
      continue;
    }
    const closer = readCloser(cursor);
    if (!closer) break;
    closers++;
    if (closer === 'bracket') brackets--;
    // Servers often strip the opening tag and leave the closing one.
    if (closer === 'call tag') markup = 'known';
  }
  const [firstLine = '', secondLine] = cursor.text.slice(start, cursor.at).split('\n', 2);
  return {
    calls: lists.flat(),
    markup,
    isFenced: first.header.isFenced,
    isComplete: !cursor.hasUnclosed && brackets <= 0,
    isOneLine: secondLine === undefined || (cursor.hasUnclosed && THREE_WORDS.test(firstLine)),
    followedBy: cursor.peek(() => whatFollows(cursor)),
  };
}
