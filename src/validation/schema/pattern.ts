import { LIMITS } from '../../core/limits.ts';
import { LimitError, needWatchdog, spend } from '../deadline.ts';
import { linearSearch } from './linear-pattern.ts';

export interface Pattern {
  test(text: string): boolean;
}

/** Up to this worst case, backtracking is quicker than setting up RE2. */
const FEW_STEPS = 1_000_000;
const READ_STEPS = 5000;

const TOKEN =
  /\[(?:\\.|[^\]\\])*\]|\\[upP]\{[^}]*\}|\\u\w{4}|\\.|\(\?(?:<?[=!]|:|<[^>]*>)|(?:[*+?]|\{\d+,?\d*\})\??|./gsu;
/** Without the `u` flag these would compile, but as plain letters: other engines' anchors and classes, and `\p`. */
const MISREAD = /\\[AZzQhRpP]|\[:[a-z]+:\]/;

/** Spells needless escapes such as `\_`, and the dash in `[\w-.]`, in ways that the `u` flag accepts. */
function legalise(token: string): string {
  const escaped = token.replace(/\\(.)/gsu, (whole, character: string) =>
    /[a-zA-Z\d]/.test(character) ? whole : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
  return token.startsWith('[') ? escaped.replace(/(?<=\\[dsw]|\\p\{[^}]*\})-|-(?=\\[dswp])/gi, '\\-') : escaped;
}

function tryRegExp(source: string, flags?: string): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}

export function checkPatternLength({ length }: string): void {
  if (length > LIMITS.patternLength)
    throw new LimitError(`a pattern is more than ${LIMITS.patternLength} characters long`);
}

/** The pattern as JavaScript reads it, by code points wherever it can. Undefined if it cannot be used. */
export function readPattern(source: string): RegExp | undefined {
  checkPatternLength(source);
  spend(source.length * READ_STEPS);
  return (
    tryRegExp(source, 'u') ??
    tryRegExp(source.replace(TOKEN, legalise), 'u') ??
    (MISREAD.test(source.replaceAll('\\\\', '')) ? undefined : tryRegExp(source))
  );
}

/** Backtracking tries at most `forks * length ** degree` ways. A repeated group has no such bound. */
function worstCase(tokens: readonly string[]): { forks: number; degree: number } {
  let forks = 1;
  let degree = tokens[0] === '^' && !tokens.includes('|') ? 0 : 1;
  tokens.forEach((token, index) => {
    if (token === '|' || token[0] === '?') forks *= 2;
    else if (/^[*+{]/.test(token) && tokens[index - 1] === ')') degree = Number.POSITIVE_INFINITY;
    else if (/^(?:[*+]|\{\d+,|\\[1-9k])/.test(token)) degree++;
  });
  return { forks, degree };
}

/** A search with JavaScript's meaning that does not backtrack for long, unless only backtracking can do it. */
export function compilePattern(native: RegExp): Pattern {
  if (!native.unicode) {
    // The older syntax has other tokens, so nothing is known of its cost.
    return {
      test(text) {
        needWatchdog();
        return native.test(text);
      },
    };
  }
  const tokens = native.source.match(TOKEN) ?? [];
  const { forks, degree } = worstCase(tokens);
  // A counted repeat stands for that many copies.
  const size = tokens.reduce((sum, token) => sum + Number(/^\{\d*?,?(\d+),?\}/.exec(token)?.[1] ?? 0) + 1, 0);
  const mayBlowUp = degree > 1 || forks > FEW_STEPS;
  let linear: { search: Pattern['test'] | undefined } | undefined;
  return {
    test(text) {
      const steps = size * forks * (text.length + 2) ** degree;
      if (mayBlowUp && steps > FEW_STEPS) linear ??= { search: linearSearch(tokens) };
      if (steps > FEW_STEPS && linear?.search) return linear.search(text);
      spend(steps);
      return native.test(text);
    },
  };
}
