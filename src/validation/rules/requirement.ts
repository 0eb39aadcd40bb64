import type { Gate } from '../../core/options.ts';
import type { Call } from '../../core/reply.ts';
import type { Step, Turn } from '../../core/request.ts';
import type { Tool } from '../../core/tool.ts';
import { isNamedBy } from './names.ts';
import { failureOf } from './passes.ts';
import { boundArguments, keyOfArguments } from './same-arguments.ts';

/** One tool that a gate requires, with what the current turn's history says about it. */
export class Requirement {
  readonly name: string;
  readonly #isOffered: boolean;
  readonly #gate: Gate;
  readonly #isPartial: boolean;
  readonly #bound: string[];
  /** The tool's calls in the latest round that has any. They ran in parallel, so all of them count as the latest. */
  readonly #steps: Step[];
  /**
   * Maps each set of `sameArguments` values that the tool was called with to the reason why that call failed, if it
   * did.
   */
  #checked?: Map<string, string | undefined>;

  constructor(name: string, gate: Gate, { rounds, partial }: Turn, offered: readonly Tool[]) {
    const isCheck = ({ call }: Step) => isNamedBy([name], call);
    this.name = name;
    this.#isOffered = offered.some((tool) => isNamedBy([name], tool));
    this.#gate = gate;
    this.#isPartial = partial;
    this.#bound = boundArguments(gate, name, offered);
    const latest = rounds.findLast((round) => round().some(isCheck));
    this.#steps = latest?.().filter(isCheck) ?? [];
  }

  #judge(): Map<string, string | undefined> {
    const checked = new Map<string, string | undefined>();
    for (const step of this.#steps) {
      const key = keyOfArguments(step.call, this.#bound);
      checked.set(key, checked.get(key) ?? failureOf(step, this.#gate));
    }
    return checked;
  }

  #whyUnseen(): string {
    if (this.#isPartial) return 'is not in the history that was sent, and what is stored upstream cannot be checked';
    return this.#isOffered ? 'has not been called this turn' : 'has not been called this turn, and is not offered';
  }

  /**
   * Says why this requirement blocks `call` (or the final answer, if no call is given), in words that follow the tool's
   * name.
   */
  whyUnmet(call?: Call): string | undefined {
    if (this.#steps.length === 0) return this.#whyUnseen();
    if (!call) return this.#steps.map((step) => failureOf(step, this.#gate)).find(Boolean);
    this.#checked ??= this.#judge();
    const key = keyOfArguments(call, this.#bound);
    if (this.#checked.has(key)) return this.#checked.get(key);
    return `was last called with another ${this.#bound.join(' or ')}`;
  }
}
