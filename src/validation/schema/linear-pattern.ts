import { RE2JS } from 're2js';
import { needWatchdog, spend } from '../deadline.ts';

/**
 * What JavaScript's `\s` and `\S` match, written for use inside a character class. RE2's own match only ASCII spaces.
 */
const SPACE = String.raw`\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`;
const NOT_SPACE =
  String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
  String.raw`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`;

/**
 * The syntax that RE2 lacks or reads differently: lookarounds, backreferences, halves of a surrogate pair, empty
 * classes, control escapes, and Unicode properties, for which RE2 has its own tables.
 */
const UNMATCHED = /^(?:\(\?<?[=!]|\[\^?\]|\\[\dckpP]|\\u\{?0*[dD][89a-fA-F][\da-fA-F]{2}|\p{Surrogate})/u;
const ESCAPE_OR_CHARACTER = /\\u\{\w+\}|\\u\w{4}|\\.|./gsu;

const STEPS_PER_STATE = 100;

function translatePiece(piece: string, inClass: boolean): string {
  if (piece.startsWith('\\u')) return `\\x{${piece.slice(2).replace(/[{}]/g, '')}}`;
  if (piece === '\\s' || piece === '\\S') {
    const ranges = piece === '\\s' ? SPACE : NOT_SPACE;
    return inClass ? ranges : `[${ranges}]`;
  }
  if (inClass) return { '\\b': '\\x08', '[': '\\[' }[piece] ?? piece;
  return piece === '.' ? String.raw`[^\n\r\x{2028}\x{2029}]` : piece;
}

/** Translates a token into RE2's syntax, or returns undefined if RE2 has no equivalent. */
function translate(token: string): string | undefined {
  if (UNMATCHED.test(token)) return undefined;
  if (token.startsWith('(')) return '(?:';
  if (!token.startsWith('[')) return translatePiece(token, false);
  const pieces = token.slice(1).match(ESCAPE_OR_CHARACTER) ?? [];
  if (pieces.some((piece) => UNMATCHED.test(piece))) return undefined;
  return `[${pieces.map((piece) => translatePiece(piece, true)).join('')}`;
}

/**
 * Builds a linear-time search from the tokens of a pattern that is valid under the `u` flag. Returns undefined if RE2
 * cannot match exactly what JavaScript would.
 */
export function linearSearch(tokens: readonly string[]): ((text: string) => boolean) | undefined {
  const translated = tokens.map(translate);
  if (translated.includes(undefined)) return undefined;
  const compile = () => RE2JS.compile(translated.join(''));
  let idle: RE2JS | undefined;
  needWatchdog();
  try {
    idle = compile();
  } catch {
    // RE2 refuses a repeat count above 1,000.
    return undefined;
  }
  const size = idle.programSize();
  return (text) => {
    spend(size * text.length * STEPS_PER_STATE);
    // The engine is put back only after a finished search. If the watchdog stops it, its tables may be half written.
    const engine = idle ?? compile();
    idle = undefined;
    const found = engine.test(text);
    idle = engine;
    return found;
  };
}
