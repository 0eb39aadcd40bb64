// Helpers that put values into a fault's message. Their output is always short, however large the value is.

import { isNumber } from '../../util/json/big-number.ts';
import { isContainer } from '../../util/json/value.ts';
import { clip } from '../../util/text/clip.ts';
import { either } from '../../util/text/plural.ts';
import { nearestFirst } from '../../util/text/similarity.ts';
import { type JsonType, typeOf } from './types.ts';

const EXCERPT = 60;
const LIST_LENGTH = 400;

/** Writes about `room` characters of a value's JSON, without visiting the rest of the value. */
function jsonPrefix(value: unknown, room: number): string {
  if (typeof value === 'string') return JSON.stringify(clip(value, Math.max(room, 2)));
  if (!isContainer(value)) return clip(String(value), EXCERPT);
  const isList = Array.isArray(value);
  let text = isList ? '[' : '{';
  for (const key of isList ? value.keys() : Object.keys(value)) {
    if (text.length > 1) text += ',';
    if (text.length >= room) return `${text}…`;
    if (!isList) text += `${jsonPrefix(key, room)}:`;
    text += jsonPrefix(Reflect.get(value, key), room - text.length);
  }
  return text + (isList ? ']' : '}');
}

/** A value as JSON, cut short. */
export const show = (value: unknown, length = EXCERPT): string =>
  typeof value === 'string' ? jsonPrefix(value, length) : clip(jsonPrefix(value, length), length);

/** A value with its type: `the string "42"`. */
export function describe(value: unknown): string {
  if (typeof value === 'number' && !Number.isFinite(value)) return 'a number too large to read';
  if (value === null) return 'null';
  return `the ${isNumber(value) ? 'number' : typeOf(value)} ${show(value)}`;
}

export const nameTypes = (types: readonly JsonType[]): string =>
  either(types.map((type) => (type === 'null' ? type : `${/^[aio]/.test(type) ? 'an' : 'a'} ${type}`)));

/** Lists as many values as fit in a message, and says how many more there are. */
export function list(values: readonly unknown[]): string {
  let text = '';
  for (const [index, value] of values.entries()) {
    if (text.length > LIST_LENGTH) return `${text} and ${values.length - index} more`;
    text += (index > 0 ? ', ' : '') + show(value, 2 * EXCERPT);
  }
  return text;
}

/** Lists the values in the schema's order. If they do not all fit, those most similar to `got` come first. */
export function listFor(values: readonly unknown[], got: unknown): string {
  const whole = list(values);
  return whole.length > LIST_LENGTH && typeof got === 'string' ? list(nearestFirst(values, got)) : whole;
}
