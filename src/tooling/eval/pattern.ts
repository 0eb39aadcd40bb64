// What a case expects, written as the value itself with `$` operators where more than one value is right.

import { matchesGlob } from '../../util/glob.ts';
import type { Json } from '../../util/json/json.ts';
import { childPointer } from '../../util/json/pointer.ts';

/** `value` is undefined where it was left out. */
export type Matcher = (value: Json | undefined) => boolean;

/** Throws the error for a pattern that is wrong at `pointer`. */
type Refuse = (pointer: string, cause: string) => never;

const OPERATORS = ['$oneOf', '$like', '$optional', '$unordered'];
/** A key that begins with two dollar signs stands for an ordinary key that begins with one. */
export const isOperator = (key: string): boolean => /^\$(?!\$)/.test(key);

const INTEGER = /^-?\d+$/;

const folded = (text: string) => text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();

/** What equal scalars share. An accent has two spellings in Unicode, and two integers above 2^53 may parse alike. */
function comparable(scalar: Json): unknown {
  const value = scalar.parse();
  if (typeof value === 'string') return value.normalize();
  if (INTEGER.test(scalar.text)) return BigInt(scalar.text);
  return Number.isInteger(value) ? BigInt(value as number) : value;
}

const itemsOf = (value: Json | undefined, count: number) =>
  value?.kind === 'array' && value.items().length === count ? value.items() : undefined;

/** Gives each matcher an item of its own. One that takes any item must give way to one that needs it. */
export const inAnyOrder =
  (matchers: Matcher[]): Matcher =>
  (value) => {
    const items = itemsOf(value, matchers.length);
    if (!items) return false;
    const owners = new Map<Json, Matcher>();
    const place = (matcher: Matcher, tried: Set<Json>): boolean => {
      const free = items.find((item) => !owners.has(item) && matcher(item));
      const item =
        free ??
        items.find(
          (taken) => !tried.has(taken) && matcher(taken) && place(owners.get(taken) as Matcher, tried.add(taken)),
        );
      if (item) owners.set(item, matcher);
      return item !== undefined;
    };
    return matchers.every((matcher) => place(matcher, new Set()));
  };

function readOperator(name: string, operand: Json, pointer: string, refuse: Refuse): Matcher {
  if (name === '$optional') {
    const matches = readPattern(operand, pointer, refuse);
    return (value) => value === undefined || value.kind === 'null' || matches(value);
  }
  if (name === '$like') {
    if (operand.kind !== 'string') refuse(pointer, '$like takes text; put it in quotes');
    const glob = folded(operand.parse() as string);
    return (value) => value?.kind === 'string' && matchesGlob(glob, folded(value.parse() as string));
  }
  if (operand.kind !== 'array') refuse(pointer, `${name} takes a list`);
  const matchers = readItems(operand, pointer, refuse);
  return name === '$unordered' ? inAnyOrder(matchers) : (value) => matchers.some((matches) => matches(value));
}

const readItems = (list: Json, pointer: string, refuse: Refuse) =>
  list.items().map((item, index) => readPattern(item, childPointer(pointer, index), refuse));

function readObject(pattern: Json, pointer: string, refuse: Refuse): Matcher {
  const members = pattern.members();
  const operator = members.find(({ key }) => isOperator(key));
  if (operator) {
    const { key, value } = operator;
    const at = childPointer(pointer, key);
    if (!OPERATORS.includes(key))
      refuse(at, `${key} is not one of ${OPERATORS.join(', ')}; for a key of that name write $${key}`);
    if (members.length > 1) refuse(at, `${key} must be the only key of its mapping`);
    return readOperator(key, value, at, refuse);
  }
  const wanted = members.map(({ key, value }) => ({
    key: key.replace(/^\$/, ''),
    matches: readPattern(value, childPointer(pointer, key), refuse),
  }));
  return (value) => value?.kind === 'object' && wanted.every(({ key, matches }) => matches(value.get(key)));
}

/** An object may have keys that the pattern does not name; a list may not have more items. */
export function readPattern(pattern: Json, pointer: string, refuse: Refuse): Matcher {
  if (pattern.kind === 'object') return readObject(pattern, pointer, refuse);
  if (pattern.kind !== 'array')
    return (value) => value?.kind === pattern.kind && comparable(value) === comparable(pattern);
  const matchers = readItems(pattern, pointer, refuse);
  return (value) => itemsOf(value, matchers.length)?.every((item, index) => matchers[index]?.(item)) ?? false;
}
