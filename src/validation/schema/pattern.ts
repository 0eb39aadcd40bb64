import { LIMITS } from '../../core/limits.ts';
import { LimitError, needWatchdog, spend } from '../deadline.ts';
import { linearSearch } from './linear-pattern.ts';

export interface Pattern {
  test(text: string): boolean;
}

/** If a search takes at most this many steps in the worst case, JavaScript's engine is quicker than setting up RE2. */
const FEW_STEPS = 1_000_000;
const READ_STEPS = 5000;

const TOKEN =
  /\[(?:\\.|[^\]\\])*\]|\\[upP]\{[^}]*\}|\\u\w{4}|\\.|\(\?(?:<?[=!]|:|<[^>]*>)|(?:[*+?]|\{\d+,?\d*\})\??|./gsu;
/**
 * Anchors and classes from other regex engines, and `\p`. Without the `u` flag JavaScript would accept these but read
 * them as plain letters, so the pattern would refuse good values.
 */
const MISREAD = /\\[AZzQhRpP]|\[:[a-z]+:\]/;

/** Rewrites needless escapes such as `\_`, and the dash in `[\w-.]`, into forms that the `u` flag accepts. */
function escapeForUnicode(token: string): string {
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

/**
 * Compiles a pattern with the `u` flag if possible, and otherwise without it. Returns undefined if it cannot be used.
 */
export function readPattern(source: string): RegExp | undefined {
  checkPatternLength(source);
  spend(source.length * READ_STEPS);
  return (
    tryRegExp(source, 'u') ??
    tryRegExp(source.replace(TOKEN, escapeForUnicode), 'u') ??
    (MISREAD.test(source.replaceAll('\\\\', '')) ? undefined : tryRegExp(source))
  );
}

/**
 * Bounds the cost of backtracking as `forks * length ** degree`. A repeated group has no bound, so its degree is
 * infinite.
 */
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

/** Matches as JavaScript does, but hands a search that could backtrack for long to RE2, if RE2 supports the pattern. */
export function compilePattern(native: RegExp): Pattern {
  if (!native.unicode) {
    // `TOKEN` does not cover the syntax without the `u` flag, so the cost of this search is unknown.
    return {
      test(text) {
        needWatchdog();
        return native.test(text);
      },
    };
  }
  const tokens = native.source.match(TOKEN) ?? [];
  const { forks, degree } = worstCase(tokens);
  // A counted repeat such as `{5}` adds its count to the size of the pattern.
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
