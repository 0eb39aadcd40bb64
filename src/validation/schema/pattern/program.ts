// Compiles a parsed pattern into steps for the matcher. Each step names the one that follows it.
import { LIMITS } from '../../../core/limits.ts';
import { LimitError, leaveMainThread } from '../../work.ts';
import type { CharacterTest, Expression, ParsedPattern, PositionTest } from './syntax.ts';

/** A step is known by its position in the program. */
export type Step =
  | { op: 'match' }
  /** Takes as many characters as it can, from `min` to `max`, and gives them back one by one. */
  | { op: 'characters'; next: number; test: CharacterTest; min: number; max: number; isBackward: boolean }
  | { op: 'anchor'; next: number; test: PositionTest }
  /** Tries `next`, and then `other`. */
  | { op: 'fork'; next: number; other: number }
  /** Matches `body` by itself, and never backtracks into it. Only an atomic group moves the position. */
  | { op: 'ahead' | 'notAhead' | 'atomic'; next: number; body: number }
  /** Registers hold positions: where each group began and ended, and where a loop's last round began. */
  | { op: 'save' | 'clear' | 'requireProgress'; next: number; register: number }
  | { op: 'backreference'; next: number; groups: number[]; ignoresCase: boolean; isBackward: boolean };

export interface Program {
  steps: Step[];
  start: number;
  /** This is 0 unless the pattern has a backreference, because nothing else reads what a group matched. */
  registerCount: number;
}

type Repeat = Extract<Expression, { kind: 'repeat' }>;

const MATCH = 0;
const MAIN_THREAD_STEPS = 5000;

class Compiler {
  readonly steps: Step[] = [{ op: 'match' }];
  registerCount: number;
  #size = 0;

  constructor({ groupCount, hasBackreference }: ParsedPattern) {
    this.registerCount = hasBackreference ? 2 * (groupCount + 1) : 0;
  }

  #grow(): void {
    if (++this.#size > MAIN_THREAD_STEPS) leaveMainThread();
    if (this.#size > LIMITS.patternParts)
      throw new LimitError(`a pattern has more than ${LIMITS.patternParts} parts once its repeats are written out`);
  }

  #add(step: Step): number {
    this.#grow();
    return this.steps.push(step) - 1;
  }

  /** Returns the first step of `expression`, whose last leads to `next`. A lookbehind is matched backward. */
  compile(expression: Expression, next: number, isBackward: boolean): number {
    switch (expression.kind) {
      case 'character':
        return this.#add({ op: 'characters', next, test: expression.test, min: 1, max: 1, isBackward });
      case 'anchor':
        return this.#add({ op: 'anchor', next, test: expression.test });
      case 'sequence': {
        this.#grow();
        const lastFirst = isBackward ? expression.items : expression.items.toReversed();
        return lastFirst.reduce((after, item) => this.compile(item, after, isBackward), next);
      }
      case 'choice':
        return expression.options
          .map((option) => this.compile(option, next, isBackward))
          .reduceRight((other, first) => this.#add({ op: 'fork', next: first, other }));
      case 'repeat':
        return this.#repeat(expression, next, isBackward);
      case 'group': {
        if (this.registerCount === 0) return this.compile(expression.body, next, isBackward);
        const end = this.#add({ op: 'save', next, register: 2 * expression.index + Number(!isBackward) });
        const body = this.compile(expression.body, end, isBackward);
        return this.#add({ op: 'save', next: body, register: 2 * expression.index + Number(isBackward) });
      }
      case 'lookaround': {
        const body = this.compile(expression.body, MATCH, expression.isBehind);
        return this.#add({ op: expression.isNegated ? 'notAhead' : 'ahead', next, body });
      }
      case 'atomic':
        return this.#add({ op: 'atomic', next, body: this.compile(expression.body, MATCH, isBackward) });
      case 'backreference': {
        const { groups, ignoresCase } = expression;
        return this.#add({ op: 'backreference', next, groups, ignoresCase, isBackward });
      }
    }
  }

  #repeat(repeat: Repeat, next: number, isBackward: boolean): number {
    const { body, min, max, isLazy } = repeat;
    if (body.kind === 'character' && !isLazy)
      return this.#add({ op: 'characters', next, test: body.test, min, max, isBackward });
    const fork = (round: number): Step => ({ op: 'fork', next: isLazy ? next : round, other: isLazy ? round : next });
    let first = next;
    if (max === Number.POSITIVE_INFINITY) {
      first = this.#add(fork(next));
      this.steps[first] = fork(this.#optionalRound(repeat, first, isBackward));
    } else {
      for (let count = min; count < max; count++)
        first = this.#add(fork(this.#optionalRound(repeat, first, isBackward)));
    }
    for (let count = 0; count < min; count++) first = this.#round(repeat, first, isBackward);
    return first;
  }

  /** As in JavaScript, each round forgets what its groups matched in the round before. */
  #round({ body, groups }: Repeat, next: number, isBackward: boolean): number {
    const first = this.compile(body, next, isBackward);
    if (this.registerCount === 0) return first;
    const registers = groups.flatMap((group) => [2 * group, 2 * group + 1]);
    return registers.reduce((after, register) => this.#add({ op: 'clear', next: after, register }), first);
  }

  /** A round that matches nothing must not loop for ever. Without registers, the matcher's memory sees to that. */
  #optionalRound(repeat: Repeat, next: number, isBackward: boolean): number {
    if (this.registerCount === 0) return this.#round(repeat, next, isBackward);
    const register = this.registerCount++;
    const round = this.#round(repeat, this.#add({ op: 'requireProgress', next, register }), isBackward);
    return this.#add({ op: 'save', next: round, register });
  }
}

export function compileProgram(pattern: ParsedPattern): Program {
  const compiler = new Compiler(pattern);
  const start = compiler.compile(pattern.root, MATCH, false);
  return { steps: compiler.steps, start, registerCount: compiler.registerCount };
}
