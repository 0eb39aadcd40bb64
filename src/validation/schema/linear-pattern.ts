import { RE2JS } from 're2js';
import { needWatchdog, spend } from '../deadline.ts';

/** JavaScript's `\s` and `\S` as the inside of a class. RE2's are ASCII only. */
const SPACE = String.raw`\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`;
const NOT_SPACE =
  String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
  String.raw`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`;

/** Lookarounds, backreferences, halves of a surrogate pair, empty classes, and what RE2 has other tables for. */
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

/** A token in RE2's syntax. */
function translate(token: string): string | undefined {
  if (UNMATCHED.test(token)) return undefined;
  if (token.startsWith('(')) return '(?:';
  if (!token.startsWith('[')) return translatePiece(token, false);
  const pieces = token.slice(1).match(ESCAPE_OR_CHARACTER) ?? [];
  if (pieces.some((piece) => UNMATCHED.test(piece))) return undefined;
  return `[${pieces.map((piece) => translatePiece(piece, true)).join('')}`;
}

/** A search in linear time, from the tokens of a pattern that the `u` flag accepts, if RE2 can mean just the same. */
export function linearSearch(tokens: readonly string[]): ((text: string) => boolean) | undefined {
  const translated = tokens.map(translate);
  if (translated.includes(undefined)) return undefined;
  const compile = () => RE2JS.compile(translated.join(''));
  let idle: RE2JS | undefined;
  needWatchdog();
  try {
    idle = compile();
  } catch {
    // RE2 repeats nothing more than 1,000 times.
    return undefined;
  }
  const size = idle.programSize();
  return (text) => {
    spend(size * text.length * STEPS_PER_STATE);
    // An engine that the watchdog stopped is never put back, as its tables may be half written.
    const engine = idle ?? compile();
    idle = undefined;
    const found = engine.test(text);
    idle = engine;
    return found;
  };
}
