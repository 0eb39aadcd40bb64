import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../../core/limits.ts';
import { LimitError, leaveMainThread } from '../../work.ts';
import { isJavaScript } from './characters.ts';
import { search } from './matcher.ts';
import { parsePattern } from './parse.ts';
import { compileProgram, type Program } from './program.ts';
import type { ParsedPattern } from './syntax.ts';

export interface Pattern {
  test(text: string): boolean;
}

const MAIN_THREAD_LENGTH = 2000;
/** Other languages would take these signs of Rust's nested classes for plain characters, which nobody means. */
const NESTED_CLASS = /\]\]|&&|--[[\\]|\[\^?\[/;

/** Programs are kept apart from their schemas, because a short pattern with counted repeats can have a long one. */
const programs = new LRUCache<ParsedPattern, Program>({
  max: 2000,
  maxSize: LIMITS.patternParts + 1,
  sizeCalculation: ({ steps }) => steps.length,
});

function programOf(pattern: ParsedPattern): Program {
  const known = programs.get(pattern);
  if (known) return known;
  const program = compileProgram(pattern);
  programs.set(pattern, program);
  return program;
}

export function checkPatternLength({ length }: string): void {
  if (length > LIMITS.patternLength)
    throw new LimitError(`a pattern is more than ${LIMITS.patternLength} characters long`);
  if (length > MAIN_THREAD_LENGTH) leaveMainThread();
}

/**
 * Reads a pattern as JavaScript does, and as Python, Go and Rust do. A text matches if it does in any reading, unless
 * `toTheLetter` is set and the pattern is valid JavaScript. Returns undefined if no language can read it.
 */
export function readPattern(source: string, toTheLetter = false): Pattern | undefined {
  checkPatternLength(source);
  const isStandard = isJavaScript(source);
  // In valid JavaScript, `[:` never opens a POSIX class.
  const text = isStandard ? source.replaceAll('[:', '[\\:') : source;
  const read = (hasNestedClasses: boolean) =>
    (toTheLetter && isStandard ? [false] : [false, true]).flatMap(
      (isUnicode) => parsePattern(text, { isUnicode, hasNestedClasses }) ?? [],
    );
  const asRust = !isStandard && NESTED_CLASS.test(source) ? read(true) : [];
  const parsed = asRust.length > 0 ? asRust : read(false);
  if (parsed.length === 0) return undefined;
  return { test: (value) => parsed.some((pattern) => search(programOf(pattern), value)) };
}
