// The kinds of schema violation, and the message for each.

import type { FaultCode } from '../../core/fault.ts';
import { childPointer } from '../../util/json/pointer.ts';
import { clip } from '../../util/text/clip.ts';
import { nearestFirst } from '../../util/text/similarity.ts';
import { type Allowed, allowsAnyType } from './allowed.ts';
import { describe, list, listFor, nameTypes, show } from './describe.ts';
import { declaredNames, type Edge, edgesOf, type Node } from './node.ts';
import type { JsonType } from './types.ts';

export interface Violation {
  code: FaultCode;
  /** The JSON Pointer of the value, even if it is missing or unexpected. It is empty for the arguments as a whole. */
  path: string;
  message: string;
  /** The JSON Pointer of the keyword that refused it, in the schema as it was given. */
  schemaPath?: string;
  /** For `wrong_type`: the types that are allowed there. */
  types?: string[];
  /** The only values that are allowed there. */
  allowed?: unknown[];
  /** The value is an entry of a map: its key is data, and is not listed under `properties`. */
  inMap?: true;
}

/**
 * A violation that also keeps the words after "must" in its message, so that those of a union's branches can be joined.
 */
export interface ExplainedViolation extends Violation {
  requirement?: string;
}

/** A value and its JSON Pointer. */
export interface LocatedValue<Value = unknown> {
  value: Value;
  path: string;
}

/** A value that failed validation, with the nodes that are needed to explain why. */
export interface FailedValue extends LocatedValue {
  /** The first node that was applied to the value. Every other schema that describes the value is reached from it. */
  entry: Node;
  /** The union branch that is being explained, if any. The other branches are then left out of the explanation. */
  branch?: Node;
}

const KEY_LENGTH = 256;
const PATH_LENGTH = 200;

/** The JSON Pointer of a member. The key is clipped, because a model may write one of any length. */
export const memberPath = (path: string, key: string | number): string =>
  childPointer(path, clip(String(key), KEY_LENGTH));

export function describePath(path: string): string {
  if (path === '') return 'the arguments';
  return path.length > PATH_LENGTH
    ? `${clip(path, PATH_LENGTH / 2)}${path.slice(-PATH_LENGTH / 2).replace(/^[\udc00-\udfff]/, '')}`
    : path;
}

/** Words for what is allowed, such as `an integer` or `one of "north", "south"`. Undefined if all or nothing is. */
export function expectation(allowed: Allowed, got?: unknown): string | undefined {
  const { types, values } = allowed;
  if (values?.length === 1) return show(values[0], PATH_LENGTH);
  if (values?.length) return `one of ${listFor(values, got)}`;
  return types.length === 0 || allowsAnyType(allowed) ? undefined : nameTypes(types);
}

export const unchecked = (reason: string): Violation => ({
  code: 'unchecked_call',
  path: '',
  message: `the call could not be checked: ${reason}`,
});

export const invalid = (
  { path }: LocatedValue,
  schemaPath: string,
  requirement: string,
  got?: string,
): ExplainedViolation => ({
  code: 'invalid_value',
  path,
  message: `${describePath(path)} must ${requirement}${got ? `, got ${got}` : ''}`,
  schemaPath,
  requirement,
});

export function wrongType({ path, value }: LocatedValue, schemaPath: string, allowed: Allowed): Violation {
  const { types, values } = allowed;
  const choices = values?.some((each) => each !== null) ? ` (${expectation(allowed, value)})` : '';
  return {
    code: 'wrong_type',
    path,
    message: `${describePath(path)} must be ${nameTypes(types)}${choices}, got ${describe(value)}`,
    schemaPath,
    types: [...types],
    ...(values && { allowed: [...values] }),
  };
}

/**
 * For a value outside an enum. `otherTypes` are the types that a union's other branches accept without a list of
 * values.
 */
export function notInEnum(
  located: LocatedValue,
  schemaPath: string,
  allowed: Allowed,
  otherTypes: readonly JsonType[] = [],
): ExplainedViolation {
  const { values = [] } = allowed;
  const otherwise = otherTypes.length > 0 ? `, or ${nameTypes(otherTypes)}` : '';
  const requirement = values.length > 0 ? `be ${expectation(allowed, located.value)}${otherwise}` : 'be left out';
  return { ...invalid(located, schemaPath, requirement, describe(located.value)), allowed: [...values] };
}

export function missing(path: string, schemaPath: string, allowed: Allowed, notes: readonly string[] = []): Violation {
  const expected = expectation(allowed);
  const statement = `${describePath(path)} is required${expected ? ` (${expected})` : ''} and is missing`;
  return { code: 'missing_argument', path, message: [statement, ...notes].join('; '), schemaPath };
}

/** For a key that none of `nodes` declares. The message lists the declared keys, the most similar first. */
export function unexpected(parent: string, key: string, schemaPath: string, nodes: readonly Node[]): Violation {
  const path = memberPath(parent, key);
  const isOpen = (edge: Edge | undefined) => edge?.node.schema !== false;
  const names = declaredNames(nodes).filter((name) => nodes.every((node) => isOpen(node.properties?.get(name))));
  const patterns = nodes.flatMap((node) => edgesOf(node, 'patternProperties').filter(isOpen)).map(({ name }) => name);
  const ways = [
    ...(names.length > 0 ? [list(nearestFirst(names, key))] : []),
    ...(patterns.length > 0 ? [`names that match ${list(patterns)}`] : []),
  ];
  const hint = ways.length > 0 ? `the declared ones are ${ways.join(' and ')}` : 'there are none, so leave it out';
  const message = `${describePath(path)} is not a declared argument; ${hint}`;
  return { code: 'unexpected_argument', path, message, schemaPath };
}
