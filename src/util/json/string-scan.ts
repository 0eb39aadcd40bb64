// Finds the end of a JSON string and validates it. Strings make up nearly all of a request, so this is tuned for speed.
//
// Long strings go through a state machine that reads two bytes per step and has no branch for the processor to
// mispredict, however many escapes there are. For each pair of bytes, `PAIRS` packs the next state for every current
// state into one number. A state's value is the bit position of its field in that number, so a step is one shift.
//
// Do not export the constants in this file, because V8 would then stop inlining them.
import { fail, JsonError } from './json-error.ts';
import type { ScanWindow } from './scan-window.ts';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const BLOCK = 16;

const byteSet = (characters: string) => {
  const set = new Uint8Array(256);
  for (const byte of Buffer.from(characters)) set[byte] = 1;
  return set;
};
const SHORT_ESCAPES = byteSet('"\\/bfnrt');
const HEX = byteSet('0123456789abcdefABCDEF');

/** The state after a quote, a control character, a `\u` or a bad escape. The machine never leaves it. */
const STOPPED = 0;
const IN_TEXT = 5;
const IN_ESCAPE = 10;
const STATE_BITS = 31;

function afterByte(state: number, byte: number): number {
  if (state === IN_ESCAPE) return SHORT_ESCAPES[byte] ? IN_TEXT : STOPPED;
  if (state === STOPPED || byte === QUOTE || byte < 0x20) return STOPPED;
  return byte === BACKSLASH ? IN_ESCAPE : IN_TEXT;
}

const afterPair = (state: number, pair: number) => afterByte(afterByte(state, pair & 0xff), pair >> 8);

const PAIRS = new Uint16Array(2 ** 16).map(
  (_, pair) => (afterPair(IN_TEXT, pair) << IN_TEXT) | (afterPair(IN_ESCAPE, pair) << IN_ESCAPE),
);

/** Advances over four bytes. A shift uses only the low five bits of its count, so the other fields need no masking. */
const afterWord = (state: number, word: number) =>
  (PAIRS[word >>> 16] as number) >> ((PAIRS[word & 0xffff] as number) >> state);

/** Skips whole blocks of plain text and short escapes. The returned offset is never inside an escape. */
function skipOrdinary(words: DataView, start: number, length: number): number {
  let at = start;
  let state = IN_TEXT;
  for (; at < length - BLOCK; at += BLOCK) {
    const half = afterWord(afterWord(state, words.getInt32(at, true)), words.getInt32(at + 4, true));
    const next = afterWord(afterWord(half, words.getInt32(at + 8, true)), words.getInt32(at + 12, true)) & STATE_BITS;
    if (next === STOPPED) break;
    state = next;
  }
  return state === IN_ESCAPE ? at - 1 : at;
}

/**
 * The top bit of a byte in the result is set if that byte is a backslash, or comes before `#` as the quote and the
 * control characters do.
 */
const marksIn = (word: number) => (word - 0x23232323) | ((word ^ 0x5c5c5c5c) - 0x01010101);

/** Skips whole blocks that have no space and no escape. This is twice as fast as the state machine on base64. */
function skipUnbroken(words: DataView, start: number, length: number): number {
  let at = start;
  for (; at < length - BLOCK; at += BLOCK) {
    const half = marksIn(words.getInt32(at, true)) | marksIn(words.getInt32(at + 4, true));
    if ((half | marksIn(words.getInt32(at + 8, true)) | marksIn(words.getInt32(at + 12, true))) & ~0x7f7f7f7f) break;
  }
  return at;
}

/** Finds the next quote, backslash or control character, reading four bytes at a time. It gives up at about `end`. */
function skipPlain(words: DataView, start: number, end: number): number {
  let at = start;
  for (; at < end; at += 4) {
    const word = words.getInt32(at, true);
    // Flipping bit 1 moves the quote to 0x20, next to the control characters, so one subtraction finds them all.
    const marks = (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & ~0x7f7f7f7f;
    if (marks !== 0) return at + ((31 - Math.clz32(marks & (~marks + 1))) >> 3);
  }
  return at;
}

/**
 * Returns the end of the string that opens at `start`, which may move the window. A short string, and any block that
 * stopped the state machine, is read from one special character to the next.
 */
export function skipString(window: ScanWindow, start: number): number {
  for (let at = start + 1; ; ) {
    if (at > window.limit) at = window.moveTo(at);
    const { bytes, words } = window;
    const length = bytes.length | 0;
    for (const end = at + BLOCK + 8; at <= end; ) {
      at = skipPlain(words, at, Math.min(end, length - 4));
      if (at >= length) fail(bytes, at, 'a closing quote');
      const byte = bytes[at] as number;
      if (byte === QUOTE) return at + 1;
      if (byte < 0x20) throw new JsonError('a control character in a string must be escaped', at);
      at = byte === BACKSLASH ? skipEscape(bytes, at) : at + 1;
    }
    at = skipOrdinary(words, skipUnbroken(words, at, length), length);
  }
}

function skipEscape(bytes: Buffer, start: number): number {
  const letter = bytes[start + 1] ?? 0;
  if (SHORT_ESCAPES[letter]) return start + 2;
  if (letter !== 0x75) fail(bytes, start + 1, 'a legal escape after the backslash');
  for (let at = start + 2; at < start + 6; at++) if (!HEX[bytes[at] ?? 0]) fail(bytes, at, 'a hex digit');
  return start + 6;
}
