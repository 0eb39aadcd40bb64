// Turns Ajv's errors into violations by following them down to the values at fault. The methods are generators, so the
// work stops as soon as the caller has enough violations.

import type { ErrorObject } from 'ajv';
import { asObject, type Fields } from '../../util/json/value.ts';
import { plural } from '../../util/text/plural.ts';
import { nearestFirst } from '../../util/text/similarity.ts';
import type { SubschemaFailure } from './ajv-compile.ts';
import { type Allowed, allowedBy, allowedFor } from './allowed.ts';
import { show } from './describe.ts';
import { branchesFor } from './discriminator.ts';
import type { Evaluation } from './evaluation.ts';
import { type BranchExplainer, explainUnion } from './explain-union.ts';
import { requirementOf } from './keyword-messages.ts';
import { declaredNames, type Edge, edgesOf, type Node, reachableFrom } from './node.ts';
import { includesType, typeOf } from './types.ts';
import {
  describePath,
  type ExplainedViolation,
  type FailedValue,
  invalid,
  memberPath,
  missing,
  notInEnum,
  unexpected,
  wrongType,
} from './violation.ts';

/** At most this many of an object's keys are searched for a misspelling of a missing key. */
const MAX_UNDECLARED_KEYS = 1000;
/** The graph stores some keywords under another name. This gives the name that the client's schema may have used. */
const WRITTEN_AS: Record<string, string> = { enum: 'const', anyOf: 'oneOf', dependentRequired: 'dependencies' };

function keywordPath({ schema, path }: Node, keyword: string): string {
  const written = [keyword, WRITTEN_AS[keyword] ?? keyword].find((name) => name in asObject(schema));
  return written ? `${path}/${written}` : path;
}

export class Explainer implements BranchExplainer {
  readonly evaluation: Evaluation;
  readonly #maxErrors: number;

  constructor(evaluation: Evaluation, maxErrors: number) {
    this.evaluation = evaluation;
    this.#maxErrors = maxErrors;
  }

  *explain(node: Node, at: FailedValue): Generator<ExplainedViolation> {
    const errors = this.evaluation.errors(node, at.value, this.#maxErrors);
    if (errors.some(({ keyword }) => keyword === 'type')) {
      yield this.wrongType(at, keywordPath(node, 'type'), allowedBy(node), { types: node.asserts.type ?? ['number'] });
      return;
    }
    for (const error of errors) yield* this.#explainError(error, node, at);
  }

  /**
   * The message names the types that the value's whole schema allows. If those include the value's type and so explain
   * nothing, it names the first of `narrower` that excludes it.
   */
  wrongType(at: FailedValue, schemaPath: string, ...narrower: Allowed[]): ExplainedViolation {
    const explains = ({ types }: Allowed) => types.length > 0 && !includesType(types, typeOf(at.value));
    return wrongType(at, schemaPath, [allowedBy(at.entry), ...narrower].find(explains) ?? (narrower.at(-1) as Allowed));
  }

  #explainError({ keyword, params }: ErrorObject, node: Node, at: FailedValue): Iterable<ExplainedViolation> {
    const schemaPath = keywordPath(node, keyword);
    switch (keyword) {
      case 'subschema':
        return this.#explainSubschema(params as SubschemaFailure, node, at);
      case 'anyOf':
      case 'oneOf':
        return explainUnion(this, branchesFor(node, keyword, at.value), schemaPath, at);
      case 'required':
      case 'dependentRequired':
        return [this.#missing(params, schemaPath, node, at)];
      case 'enum':
        return [notInEnum(at, schemaPath, allowedBy(node))];
      default: {
        const requirement = requirementOf(keyword, node, at.value);
        return requirement ? [invalid(at, schemaPath, ...requirement)] : [];
      }
    }
  }

  *#explainSubschema(
    { edges, value, key }: SubschemaFailure,
    node: Node,
    at: FailedValue,
  ): Generator<ExplainedViolation> {
    for (const edge of edges) {
      const isForbidden = edge.node.schema === false;
      // An item that fails `contains` is not a fault, since another item may pass it.
      if (edge.keyword === 'contains') return;
      if (edge.keyword === 'propertyNames') yield* this.#explainName(edge, String(value), at);
      else if (key === undefined) yield* this.explain(edge.node, at);
      else if (isForbidden && typeof key === 'string') {
        const nodes = edge.keyword === 'additionalProperties' ? [node] : this.#describing(node, at);
        yield unexpected(at.path, key, edge.path, nodes);
      } else if (isForbidden && edge.keyword === 'items') {
        const most = plural(edgesOf(node, 'prefixItems').length, 'item');
        yield invalid(at, edge.path, `have at most ${most}`, String((at.value as unknown[]).length));
      } else yield* this.#explainMember(edge, { value, path: memberPath(at.path, key), entry: edge.node });
    }
  }

  *#explainMember({ keyword, node }: Edge, at: FailedValue): Generator<ExplainedViolation> {
    const inMap = keyword.endsWith('Properties');
    for (const violation of this.explain(node, at))
      yield inMap && violation.path === at.path ? { ...violation, inMap } : violation;
  }

  *#explainName({ node }: Edge, name: string, at: FailedValue): Generator<ExplainedViolation> {
    const path = memberPath(at.path, name);
    for (const { message, schemaPath } of this.explain(node, { value: name, path, entry: node })) {
      yield { code: 'invalid_value', path, message: `the name of ${message}`, schemaPath, inMap: true };
    }
  }

  /** The nodes that describe the value, without the branches of a union other than the one being explained. */
  #describing(node: Node, { entry, branch, value }: FailedValue): Node[] {
    const isOtherBranch = ({ keyword }: Edge) => branch && (keyword === 'anyOf' || keyword === 'oneOf');
    return reachableFrom([entry, branch ?? node, node], (each) =>
      this.evaluation.applicableEdges(each, value).filter((edge) => !isOtherBranch(edge)),
    );
  }

  #missing(params: ErrorObject['params'], schemaPath: string, node: Node, at: FailedValue): ExplainedViolation {
    const { missingProperty: name, property: cause } = params;
    const nodes = this.#describing(node, at);
    const declared = new Set(declaredNames(nodes));
    const matches = (key: string) =>
      nodes.some((each) => edgesOf(each, 'patternProperties').some(({ pattern }) => pattern?.test(key)));
    const undeclared = Object.keys(at.value as Fields)
      .slice(0, MAX_UNDECLARED_KEYS)
      .filter((key) => !declared.has(key) && !matches(key));
    const notes = [
      ...(cause === undefined ? [] : [`it goes with ${describePath(memberPath(at.path, cause))}`]),
      ...(undeclared.length === 0 || !nodes.some((each) => each.properties)
        ? []
        : [`got ${show(nearestFirst(undeclared, name)[0])}, which is not a declared argument`]),
    ];
    const owner = nodes.find((each) => each.properties?.has(name)) ?? node;
    return missing(memberPath(at.path, name), schemaPath, allowedFor(owner, name), notes);
  }
}
