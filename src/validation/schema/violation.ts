// The wording of each kind of violation.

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
  /** The JSON Pointer of the value, also of a missing or unexpected one. Empty for the whole. */
  path: string;
  message: string;
  /** The JSON Pointer of the keyword that refused it, in the schema as it was given. */
  schemaPath?: string;
  /** For `wrong_type`: the types that are allowed there. */
  types?: string[];
  /** The only values that are allowed there. */
  allowed?: unknown[];
  /** The value is an entry of a map, whose key no schema names. */
  inMap?: true;
}

/** A violation that keeps what follows "must" in its message, so that a union can join several. */
export interface Refusal extends Violation {
  demand?: string;
}

/** A value and its JSON Pointer. */
export interface Spot<Value = unknown> {
  value: Value;
  path: string;
}

const KEY_LENGTH = 256;
const PATH_LENGTH = 200;

/** A model may write a key of any length. */
export const memberPath = (path: string, key: string | number): string =>
  childPointer(path, clip(String(key), KEY_LENGTH));

export function subject(path: string): string {
  if (path === '') return 'the arguments';
  return path.length > PATH_LENGTH
    ? `${clip(path, PATH_LENGTH / 2)}${path.slice(-PATH_LENGTH / 2).replace(/^[\udc00-\udfff]/, '')}`
    : path;
}

/** `an integer`, `one of "north", "south"`, or undefined if that says nothing. */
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

export const invalid = ({ path }: Spot, schemaPath: string, demand: string, got?: string): Refusal => ({
  code: 'invalid_value',
  path,
  message: `${subject(path)} must ${demand}${got ? `, got ${got}` : ''}`,
  schemaPath,
  demand,
});

export function wrongType({ path, value }: Spot, schemaPath: string, allowed: Allowed): Violation {
  const { types, values } = allowed;
  const choices = values?.some((each) => each !== null) ? ` (${expectation(allowed, value)})` : '';
  return {
    code: 'wrong_type',
    path,
    message: `${subject(path)} must be ${nameTypes(types)}${choices}, got ${describe(value)}`,
    schemaPath,
    types: [...types],
    ...(values && { allowed: [...values] }),
  };
}

/** `otherTypes` are those of a union's other branches, which take any value of theirs. */
export function notAmong(
  spot: Spot,
  schemaPath: string,
  allowed: Allowed,
  otherTypes: readonly JsonType[] = [],
): Refusal {
  const { values = [] } = allowed;
  const otherwise = otherTypes.length > 0 ? `, or ${nameTypes(otherTypes)}` : '';
  const demand = values.length > 0 ? `be ${expectation(allowed, spot.value)}${otherwise}` : 'be left out';
  return { ...invalid(spot, schemaPath, demand, describe(spot.value)), allowed: [...values] };
}

export function missing(path: string, schemaPath: string, allowed: Allowed, notes: readonly string[] = []): Violation {
  const expected = expectation(allowed);
  const statement = `${subject(path)} is required${expected ? ` (${expected})` : ''} and is missing`;
  return { code: 'missing_argument', path, message: [statement, ...notes].join('; '), schemaPath };
}

/** For a key that is none of `nodes`' own. */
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
  const message = `${subject(path)} is not a declared argument; ${hint}`;
  return { code: 'unexpected_argument', path, message, schemaPath };
}
