// A backtracking matcher that counts its steps, which JavaScript's own cannot do. It never tries a step twice at one
// position, so a pattern such as `^(a+)+$` takes linear time. Only a backreference makes that memory unsound.
import { LIMITS } from '../../../core/limits.ts';
import { countSteps, LimitError } from '../../work.ts';
import { atStart } from './parse.ts';
import type { Program, Step } from './program.ts';
import { codePointBefore } from './syntax.ts';
import { Visited } from './visited.ts';

type StepOf<Op> = Extract<Step, { op: Op }>;

const FAILED = -1;
const UNSET = -1;

const widthOf = (codePoint: number) => (codePoint > 0xffff ? 2 : 1);

class Matcher {
  readonly #steps: Step[];
  readonly #text: string;
  readonly #registers: number[];
  /** Keyed by the first step of the pattern, or of a lookaround or atomic group in it. */
  readonly #visited = new Map<number, Visited>();
  /**
   * What to try after a failure, in threes: a step, the position to try it at, and the last position to fall back to.
   * A negative step instead names a register, with the value to put back in it.
   */
  readonly #pending: number[] = [];

  constructor({ steps, registerCount }: Program, text: string) {
    countSteps('textSteps', registerCount);
    this.#steps = steps;
    this.#text = text;
    this.#registers = new Array(registerCount).fill(UNSET);
  }

  /** Returns the position at which the match from `first` and `from` ends. */
  run(first: number, from: number): number {
    const pending = this.#pending;
    const base = pending.length;
    const visited = this.#visitedFrom(first);
    let index = first;
    let at = from;
    for (;;) {
      countSteps('patternSteps', 1);
      const step = this.#steps[index] as Step;
      if (step.op === 'match') break;
      at = this.#advance(step, index, at, visited);
      index = step.next;
      while (at === FAILED) {
        if (pending.length === base) return FAILED;
        const last = pending.pop() as number;
        const position = pending.pop() as number;
        index = pending.pop() as number;
        if (index < 0) this.#registers[~index] = position;
        else at = position;
        if (position !== last) pending.push(index, this.#towards(position, last), last);
      }
    }
    // Steps on the way to a match have not failed, so the next run must be free to try them.
    visited?.clear();
    // The other ways to match are dropped, but a later failure must still restore the registers.
    const dropped = pending.splice(base, this.#registers.length > 0 ? pending.length : 0);
    pending.length = base;
    for (let each = 0; each < dropped.length; each += 3)
      if ((dropped[each] as number) < 0) pending.push(...dropped.slice(each, each + 3));
    return at;
  }

  #visitedFrom(first: number): Visited | undefined {
    if (this.#registers.length > 0) return undefined;
    if (!this.#visited.has(first)) this.#visited.set(first, new Visited(this.#text.length));
    return this.#visited.get(first);
  }

  /** The position one character nearer to `goal`. */
  #towards(at: number, goal: number): number {
    return goal < at ? at - widthOf(codePointBefore(this.#text, at)) : at + widthOf(this.#text.codePointAt(at) ?? 0);
  }

  #postpone(step: number, at: number, last = at): void {
    if (this.#pending.push(step, at, last) > 3 * LIMITS.patternChoices)
      throw new LimitError(`a pattern keeps more than ${LIMITS.patternChoices} choices open`);
  }

  /** Takes one step, and returns the position after it. */
  #advance(step: Exclude<Step, { op: 'match' }>, index: number, at: number, visited?: Visited): number {
    switch (step.op) {
      case 'characters':
        return this.#takeCharacters(step, index, at, visited);
      case 'anchor':
        return step.test(this.#text, at) ? at : FAILED;
      case 'fork':
        if (visited && !visited.add(index, at)) return FAILED;
        this.#postpone(step.other, at);
        return at;
      case 'ahead':
      case 'notAhead':
        return (this.run(step.body, at) === FAILED) === (step.op === 'notAhead') ? at : FAILED;
      case 'atomic':
        return this.run(step.body, at);
      case 'save':
      case 'clear':
        this.#postpone(~step.register, this.#registers[step.register] as number);
        this.#registers[step.register] = step.op === 'save' ? at : UNSET;
        return at;
      case 'requireProgress':
        return this.#registers[step.register] === at ? FAILED : at;
      case 'backreference':
        return this.#takeGroup(step, at);
    }
  }

  #takeCharacters(step: StepOf<'characters'>, index: number, from: number, visited?: Visited): number {
    const { test, min, max, isBackward } = step;
    const text = this.#text;
    const isEndless = max === Number.POSITIVE_INFINITY;
    if (visited && min < max && !isEndless && !visited.add(index, from)) return FAILED;
    let shortest = FAILED;
    let longest = FAILED;
    let count = 0;
    for (let at = from; ; count++) {
      if (count >= min) {
        // An endless repeat that has been here before has tried all that can follow.
        if (isEndless && visited && !visited.add(index, at)) break;
        if (count === min) shortest = at;
        longest = at;
      }
      if (count === max || at === (isBackward ? 0 : text.length)) break;
      const codePoint = isBackward ? codePointBefore(text, at) : (text.codePointAt(at) as number);
      if (!test(codePoint)) break;
      at += isBackward ? -widthOf(codePoint) : widthOf(codePoint);
    }
    countSteps('textSteps', count);
    if (longest !== shortest) this.#postpone(step.next, this.#towards(longest, shortest), shortest);
    return longest;
  }

  #takeGroup({ groups, ignoresCase, isBackward }: StepOf<'backreference'>, at: number): number {
    const registers = this.#registers;
    // A group that has not matched stands for the empty text. So does group 0, whose registers are never set.
    const group = groups.find((each) => registers[2 * each] !== UNSET && registers[2 * each + 1] !== UNSET) ?? 0;
    const start = registers[2 * group] as number;
    const end = registers[2 * group + 1] as number;
    if (start === end) return at;
    countSteps('textSteps', groups.length + end - start);
    const from = isBackward ? at - (end - start) : at;
    if (from < 0) return FAILED;
    const wanted = this.#text.slice(start, end);
    const found = this.#text.slice(from, from + end - start);
    if (ignoresCase ? wanted.toLowerCase() !== found.toLowerCase() : wanted !== found) return FAILED;
    return isBackward ? from : from + end - start;
  }
}

/** Whether the program matches anywhere in the text. */
export function search(program: Program, text: string): boolean {
  const matcher = new Matcher(program, text);
  const first = program.steps[program.start];
  const lastStart = first?.op === 'anchor' && first.test === atStart ? 0 : text.length;
  for (let at = 0; at <= lastStart; at += widthOf(text.codePointAt(at) ?? 0))
    if (matcher.run(program.start, at) !== FAILED) return true;
  return false;
}
