import type { ErrorObject } from 'ajv';
import { BigNumber, type JsonNumber } from '../../util/json/big-number.ts';
import { isContainer, isObject } from '../../util/json/value.ts';
import { spend } from '../deadline.ts';
import { NUMBER_LIMITS, type NumberLimit } from './arithmetic.ts';
import { type Compiled, compileNode, type Host } from './engine.ts';
import { findRepeat, oneOfThese } from './equality.ts';
import type { Size } from './measure.ts';
import { type Applicator, type Edge, edgesOf, leftoverEdges, memberEdges, type Node, reach } from './node.ts';

/** What a node needs to check values, made when the first one reaches it. */
export interface Prepared {
  check: Compiled;
  context: Parameters<Compiled>[1];
  isAllowed: (value: unknown) => boolean;
  /** The size of its own work for any one value. */
  width: number;
}

const STEPS_PER_PART = 50;
const STEPS_PER_CHARACTER = 2;
const NO_ERRORS: ErrorObject[] = [];

function prepare(node: Node): Prepared {
  const { asserts, edges } = node;
  const lists = [asserts.required, ...Object.values(asserts.dependentRequired ?? {}), ...Object.values(edges)];
  spend((asserts.enum?.length ?? 0) * STEPS_PER_PART);
  return {
    check: compileNode(node),
    context: { rootData: asserts },
    isAllowed: asserts.enum ? oneOfThese(asserts.enum) : () => true,
    width: lists.reduce((sum, list) => sum + (list?.length ?? 0), 2),
  };
}

/** Ajv asks a number only for its type and format. The nearest double to a big fraction would be whole. */
const forAjv = (value: unknown) => (value instanceof BigNumber ? (value.isInteger ? value.toJSON() : 0.5) : value);

/** One value at one node. It uses loops and few calls, as each level of a deep value has several visits on the stack. */
class Visit implements Host {
  readonly maxErrors: number;
  readonly #run: Run;
  readonly #node: Node;
  readonly #value: unknown;
  #applied?: Node[];

  constructor(run: Run, node: Node, value: unknown, maxErrors: number) {
    this.maxErrors = maxErrors;
    this.#run = run;
    this.#node = node;
    this.#value = value;
  }

  tryEdge(keyword: Applicator, index: number, value: unknown): readonly Edge[] | undefined {
    const edge = edgesOf(this.#node, keyword)[index] as Edge;
    return this.#run.passes(edge.node, this.#value instanceof BigNumber ? this.#value : value) ? undefined : [edge];
  }

  tryMember(key: string | number, value: unknown): readonly Edge[] | undefined {
    const declared = memberEdges(this.#node, key);
    const edges = declared.length > 0 ? declared : this.#unevaluated(key, value);
    for (const edge of edges) if (!this.#run.passes(edge.node, value)) return edges;
    return undefined;
  }

  anyOf(): boolean {
    for (const edge of edgesOf(this.#node, 'anyOf')) if (this.#run.passes(edge.node, this.#value)) return true;
    return false;
  }

  oneOf(): boolean {
    return this.#run.passing(edgesOf(this.#node, 'oneOf'), this.#value).length === 1;
  }

  enum(): boolean {
    if (isContainer(this.#value)) this.#run.spendOnWhole();
    return (this.#node.prepared as Prepared).isAllowed(this.#value);
  }

  uniqueItems(): boolean {
    this.#run.spendOnWhole();
    return !findRepeat(this.#value as unknown[]);
  }

  keepsLimit(keyword: NumberLimit): boolean {
    return NUMBER_LIMITS[keyword].allows(this.#value as JsonNumber, this.#node.asserts[keyword] as JsonNumber);
  }

  /** The edge of `unevaluatedProperties` or `unevaluatedItems`, if no schema of this value speaks of the member. */
  #unevaluated(key: string | number, member: unknown): readonly Edge[] {
    const edges = leftoverEdges(this.#node, key);
    if (edges.length === 0) return edges;
    this.#applied ??= reach([this.#node], (node) => this.#run.applying(node, this.#value));
    spend(this.#applied.length * STEPS_PER_PART);
    const isEvaluated = this.#applied.some(
      (node) =>
        node.open ||
        memberEdges(node, key).length > 0 ||
        (node !== this.#node && leftoverEdges(node, key).length > 0) ||
        (typeof key === 'number' && this.#run.passing(edgesOf(node, 'contains'), member).length > 0),
    );
    return isEvaluated ? [] : edges;
  }
}

/** The check of one whole value. */
export class Run {
  readonly #size: Size;
  #verdicts?: Map<Node, Map<object, boolean>>;

  constructor(size: Size) {
    this.#size = size;
  }

  /** For a keyword that reads all that is inside a value. */
  spendOnWhole(): void {
    spend(this.#size.values * STEPS_PER_PART * 4 + this.#size.characters * STEPS_PER_CHARACTER);
  }

  /** The node's own errors, among them one for each subschema that fails. */
  errors(node: Node, value: unknown, maxErrors: number): ErrorObject[] {
    if (value === null && node.nullable) return NO_ERRORS;
    node.prepared ??= prepare(node);
    const { check, context, width } = node.prepared;
    const members = Array.isArray(value) ? value.length : isObject(value) ? this.#size.mostKeys : 0;
    const characters = typeof value === 'string' ? value.length : value instanceof BigNumber ? value.text.length : 0;
    spend((width + members) * STEPS_PER_PART + characters * STEPS_PER_CHARACTER);
    if (check.call(new Visit(this, node, value, maxErrors), forAjv(value), context)) return NO_ERRORS;
    const errors = check.errors as ErrorObject[];
    // The code is shared, and must not keep one client's values.
    check.errors = null;
    return errors;
  }

  passes(node: Node, value: unknown): boolean {
    if (!node.shared || !isContainer(value)) return this.errors(node, value, 1).length === 0;
    // Without this memory, a union that refers to itself would double the work at each level.
    this.#verdicts ??= new Map();
    const verdicts = this.#verdicts.get(node) ?? new Map<object, boolean>();
    this.#verdicts.set(node, verdicts);
    const verdict = verdicts.get(value) ?? this.errors(node, value, 1).length === 0;
    verdicts.set(value, verdict);
    return verdict;
  }

  passing(edges: readonly Edge[], value: unknown): Edge[] {
    return edges.filter((edge) => this.passes(edge.node, value));
  }

  /** The branches of a union that the value fits. If it fits none, it may have been meant for any. */
  #fitting(branches: readonly Edge[], value: unknown): readonly Edge[] {
    const passed = this.passing(branches, value);
    return passed.length > 0 ? passed : branches;
  }

  /** The edges to the schemas that describe this same value along with `node`. */
  applying(node: Node, value: unknown): Edge[] {
    const conditional = edgesOf(node, 'if').flatMap((condition) =>
      this.passes(condition.node, value) ? [condition, ...edgesOf(node, 'then')] : edgesOf(node, 'else'),
    );
    return [
      ...edgesOf(node, 'allOf'),
      ...this.#fitting(edgesOf(node, 'anyOf'), value),
      ...this.#fitting(edgesOf(node, 'oneOf'), value),
      ...conditional,
      ...edgesOf(node, 'dependentSchemas').filter(({ name }) => isObject(value) && Object.hasOwn(value, name)),
    ];
  }
}
