// Follows Ajv's errors down to the values at fault, only as far as violations are still wanted.

import type { ErrorObject } from 'ajv';
import { asObject, type Fields } from '../../util/json/value.ts';
import { plural } from '../../util/text/plural.ts';
import { nearestFirst } from '../../util/text/similarity.ts';
import { spend } from '../deadline.ts';
import { type Allowed, allowedBy, allowedFor } from './allowed.ts';
import { demandOf } from './demands.ts';
import { show } from './describe.ts';
import type { Failure } from './engine.ts';
import { explainUnion } from './explain-union.ts';
import { declaredNames, type Edge, edgesOf, type Node, reach } from './node.ts';
import type { Run } from './run.ts';
import { includesType, typeOf } from './types.ts';
import {
  invalid,
  memberPath,
  missing,
  notAmong,
  type Refusal,
  type Spot,
  subject,
  unexpected,
  wrongType,
} from './violation.ts';

/** A value under examination. */
export interface Case extends Spot {
  /** The first node that it met. This and what applies along with it say all that is known of the value. */
  entry: Node;
  /** Set inside a branch of a union, which has the last word on the value. */
  branch?: Node;
}

/** Of the keys that may have come in place of a missing one. */
const MAX_STRAYS = 1000;
/** The keyword that a client may have written in place of ours. */
const WRITTEN_AS: Record<string, string> = { enum: 'const', anyOf: 'oneOf', dependentRequired: 'dependencies' };

function keywordPath({ schema, path }: Node, keyword: string): string {
  const written = [keyword, WRITTEN_AS[keyword] ?? keyword].find((name) => name in asObject(schema));
  return written ? `${path}/${written}` : path;
}

export class Explainer {
  readonly run: Run;
  readonly #maxErrors: number;
  readonly #stepsPerNode: number;

  constructor(run: Run, maxErrors: number, stepsPerNode: number) {
    this.run = run;
    this.#maxErrors = maxErrors;
    this.#stepsPerNode = stepsPerNode;
  }

  *explain(node: Node, at: Case): Generator<Refusal> {
    spend(this.#stepsPerNode);
    const errors = this.run.errors(node, at.value, this.#maxErrors);
    if (errors.some(({ keyword }) => keyword === 'type')) {
      yield this.wrongType(at, keywordPath(node, 'type'), allowedBy(node), { types: node.asserts.type ?? ['number'] });
      return;
    }
    for (const error of errors) yield* this.#explainError(error, node, at);
  }

  /** Names what the whole schema allows there, or else the first of `narrower` that explains the refusal. */
  wrongType(at: Case, schemaPath: string, ...narrower: Allowed[]): Refusal {
    const explains = ({ types }: Allowed) => types.length > 0 && !includesType(types, typeOf(at.value));
    return wrongType(at, schemaPath, [allowedBy(at.entry), ...narrower].find(explains) ?? (narrower.at(-1) as Allowed));
  }

  #explainError({ keyword, params }: ErrorObject, node: Node, at: Case): Iterable<Refusal> {
    const schemaPath = keywordPath(node, keyword);
    switch (keyword) {
      case 'subschema':
        return this.#explainFailure(params as Failure, node, at);
      case 'anyOf':
      case 'oneOf':
        return explainUnion(this, edgesOf(node, keyword), schemaPath, at);
      case 'required':
      case 'dependentRequired':
        return [this.#missing(params, schemaPath, node, at)];
      case 'enum':
        return [notAmong(at, schemaPath, allowedBy(node))];
      default: {
        const demand = demandOf(keyword, node, at.value);
        return demand ? [invalid(at, schemaPath, ...demand)] : [];
      }
    }
  }

  *#explainFailure({ edges, value, key }: Failure, node: Node, at: Case): Generator<Refusal> {
    for (const edge of edges) {
      const isForbidden = edge.node.schema === false;
      // An item that `contains` does not match is no fault by itself.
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

  *#explainMember({ keyword, node }: Edge, at: Case): Generator<Refusal> {
    const inMap = keyword.endsWith('Properties');
    for (const refusal of this.explain(node, at))
      yield inMap && refusal.path === at.path ? { ...refusal, inMap } : refusal;
  }

  *#explainName({ node }: Edge, name: string, at: Case): Generator<Refusal> {
    const path = memberPath(at.path, name);
    for (const { message, schemaPath } of this.explain(node, { value: name, path, entry: node })) {
      yield { code: 'invalid_value', path, message: `the name of ${message}`, schemaPath, inMap: true };
    }
  }

  /** The nodes that describe the value, without the branches of a union other than the one being explained. */
  #describing(node: Node, { entry, branch, value }: Case): Node[] {
    const isRival = ({ keyword }: Edge) => branch && (keyword === 'anyOf' || keyword === 'oneOf');
    return reach([entry, branch ?? node, node], (each) =>
      this.run.applying(each, value).filter((edge) => !isRival(edge)),
    );
  }

  #missing(params: ErrorObject['params'], schemaPath: string, node: Node, at: Case): Refusal {
    const { missingProperty: name, property: cause } = params;
    const nodes = this.#describing(node, at);
    const declared = new Set(declaredNames(nodes));
    const matches = (key: string) =>
      nodes.some((each) => edgesOf(each, 'patternProperties').some(({ pattern }) => pattern?.test(key)));
    const strays = Object.keys(at.value as Fields)
      .slice(0, MAX_STRAYS)
      .filter((key) => !declared.has(key) && !matches(key));
    const notes = [
      ...(cause === undefined ? [] : [`it goes with ${subject(memberPath(at.path, cause))}`]),
      ...(strays.length === 0 || !nodes.some((each) => each.properties)
        ? []
        : [`got ${show(nearestFirst(strays, name)[0])}, which is not a declared argument`]),
    ];
    const owner = nodes.find((each) => each.properties?.has(name)) ?? node;
    return missing(memberPath(at.path, name), schemaPath, allowedFor(owner, name), notes);
  }
}
