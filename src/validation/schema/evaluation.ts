import type { ErrorObject } from 'ajv';
import { BigNumber, type JsonNumber } from '../../util/json/big-number.ts';
import { isContainer, isObject } from '../../util/json/value.ts';
import { countSteps } from '../work.ts';
import type { KeywordCallbacks } from './ajv-compile.ts';
import { NUMBER_LIMITS, type NumberLimit } from './arithmetic.ts';
import { branchesFor } from './discriminator.ts';
import { findRepeat } from './equality.ts';
import {
  type Applicator,
  type Edge,
  edgesOf,
  memberEdges,
  type Node,
  reachableFrom,
  unevaluatedEdges,
} from './node.ts';
import { countVisit, countWholeValue, prepare } from './prepared-node.ts';

const NO_ERRORS: ErrorObject[] = [];

/**
 * Gives Ajv a double in place of a BigNumber, since Ajv checks only a number's type and format. A big fraction becomes
 * 0.5, because its nearest double would be an integer.
 */
const forAjv = (value: unknown) => (value instanceof BigNumber ? (value.isInteger ? value.toJSON() : 0.5) : value);

/**
 * Answers the compiled code's calls while one value is validated against one node. The methods use plain loops to keep
 * the stack shallow, because each level of a nested value puts several of these calls on it.
 */
class NodeCallbacks implements KeywordCallbacks {
  readonly maxErrors: number;
  readonly #evaluation: Evaluation;
  readonly #node: Node;
  readonly #value: unknown;
  #applied?: Node[];

  constructor(evaluation: Evaluation, node: Node, value: unknown, maxErrors: number) {
    this.maxErrors = maxErrors;
    this.#evaluation = evaluation;
    this.#node = node;
    this.#value = value;
  }

  tryEdge(keyword: Applicator, index: number, value: unknown): readonly Edge[] | undefined {
    const edge = edgesOf(this.#node, keyword)[index] as Edge;
    return this.#evaluation.passes(edge.node, this.#value instanceof BigNumber ? this.#value : value)
      ? undefined
      : [edge];
  }

  tryMember(key: string | number, value: unknown): readonly Edge[] | undefined {
    const declared = memberEdges(this.#node, key);
    const edges = declared.length > 0 ? declared : this.#unevaluated(key, value);
    for (const edge of edges) if (!this.#evaluation.passes(edge.node, value)) return edges;
    return undefined;
  }

  anyOf(): boolean {
    for (const edge of edgesOf(this.#node, 'anyOf')) if (this.#evaluation.passes(edge.node, this.#value)) return true;
    return false;
  }

  oneOf(): boolean {
    const { length } = this.#evaluation.passingEdges(branchesFor(this.#node, 'oneOf', this.#value), this.#value);
    // The branches of a tagged union may overlap, since its author relies on the tag to tell them apart.
    return this.#node.discriminator ? length > 0 : length === 1;
  }

  enum(): boolean {
    const { isAllowed, listsContainers } = prepare(this.#node);
    if (listsContainers) countWholeValue(this.#value);
    return isAllowed(this.#value);
  }

  pattern(): boolean {
    return this.#node.pattern?.test(this.#value as string) ?? true;
  }

  uniqueItems(): boolean {
    countWholeValue(this.#value);
    return !findRepeat(this.#value as unknown[]);
  }

  meetsLimit(keyword: NumberLimit): boolean {
    return NUMBER_LIMITS[keyword].allows(this.#value as JsonNumber, this.#node.asserts[keyword] as JsonNumber);
  }

  /**
   * Returns the edge of `unevaluatedProperties` or `unevaluatedItems`, unless another schema of this value covers the
   * member.
   */
  #unevaluated(key: string | number, member: unknown): readonly Edge[] {
    const edges = unevaluatedEdges(this.#node, key);
    if (edges.length === 0) return edges;
    this.#applied ??= reachableFrom([this.#node], (node) => this.#evaluation.applicableEdges(node, this.#value));
    countSteps('schemaSteps', this.#applied.length);
    const isEvaluated = this.#applied.some(
      (node) =>
        node.mayDeclareMore ||
        memberEdges(node, key).length > 0 ||
        (node !== this.#node && unevaluatedEdges(node, key).length > 0) ||
        (typeof key === 'number' && this.#evaluation.passingEdges(edgesOf(node, 'contains'), member).length > 0),
    );
    return isEvaluated ? [] : edges;
  }
}

/** The validation of one whole value, such as a call's arguments, against a graph. */
export class Evaluation {
  #verdicts?: Map<Node, Map<object, boolean>>;

  /** Returns Ajv's errors for this node alone. A subschema that fails appears as one error. */
  errors(node: Node, value: unknown, maxErrors: number): ErrorObject[] {
    if (value === null && node.nullable) return NO_ERRORS;
    const prepared = prepare(node);
    const { check, context } = prepared;
    countVisit(prepared, value);
    if (check.call(new NodeCallbacks(this, node, value, maxErrors), forAjv(value), context)) return NO_ERRORS;
    const errors = check.errors as ErrorObject[];
    // The compiled function is shared between requests, so it must not keep errors that hold one client's values.
    check.errors = null;
    return errors;
  }

  passes(node: Node, value: unknown): boolean {
    if (!node.isReferenced || !isContainer(value)) return this.errors(node, value, 1).length === 0;
    // Results are cached, because a union that refers to itself would otherwise double the work at each level of the
    // value.
    this.#verdicts ??= new Map();
    const verdicts = this.#verdicts.get(node) ?? new Map<object, boolean>();
    this.#verdicts.set(node, verdicts);
    countSteps('schemaSteps', 1);
    const verdict = verdicts.get(value) ?? this.errors(node, value, 1).length === 0;
    verdicts.set(value, verdict);
    return verdict;
  }

  passingEdges(edges: readonly Edge[], value: unknown): Edge[] {
    return edges.filter((edge) => this.passes(edge.node, value));
  }

  /**
   * The branches of a union that accept the value. If none does, all are returned, as any of them may have been meant.
   */
  #fitting(branches: readonly Edge[], value: unknown): readonly Edge[] {
    const passed = this.passingEdges(branches, value);
    return passed.length > 0 ? passed : branches;
  }

  /**
   * The edges to the other schemas that apply to this same value: `allOf`, fitting branches, and conditions that hold.
   */
  applicableEdges(node: Node, value: unknown): Edge[] {
    const conditional = edgesOf(node, 'if').flatMap((condition) =>
      this.passes(condition.node, value) ? [condition, ...edgesOf(node, 'then')] : edgesOf(node, 'else'),
    );
    return [
      ...edgesOf(node, 'allOf'),
      ...this.#fitting(edgesOf(node, 'anyOf'), value),
      ...this.#fitting(branchesFor(node, 'oneOf', value), value),
      ...conditional,
      ...edgesOf(node, 'dependentSchemas').filter(({ name }) => isObject(value) && Object.hasOwn(value, name)),
    ];
  }
}
