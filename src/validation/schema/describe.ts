// The pieces of a fault's message. All of them are short, whatever a model or a schema holds.

import { isNumber } from '../../util/json/big-number.ts';
import { isContainer } from '../../util/json/value.ts';
import { clip } from '../../util/text/clip.ts';
import { either } from '../../util/text/plural.ts';
import { nearestFirst } from '../../util/text/similarity.ts';
import { type JsonType, typeOf } from './types.ts';

const EXCERPT = 60;
const LIST_LENGTH = 400;

/** The start of a value's JSON, written without reading the rest. */
function sketch(value: unknown, room: number): string {
  if (typeof value === 'string') return JSON.stringify(clip(value, Math.max(room, 2)));
  if (!isContainer(value)) return clip(String(value), EXCERPT);
  const isList = Array.isArray(value);
  let text = isList ? '[' : '{';
  for (const key of isList ? value.keys() : Object.keys(value)) {
    if (text.length > 1) text += ',';
    if (text.length >= room) return `${text}…`;
    if (!isList) text += `${sketch(key, room)}:`;
    text += sketch(Reflect.get(value, key), room - text.length);
  }
  return text + (isList ? ']' : '}');
}

/** A value as JSON, cut short. */
export const show = (value: unknown, length = EXCERPT): string =>
  typeof value === 'string' ? sketch(value, length) : clip(sketch(value, length), length);

/** A value with its type: `the string "42"`. */
export function describe(value: unknown): string {
  if (typeof value === 'number' && !Number.isFinite(value)) return 'a number too large to read';
  if (value === null) return 'null';
  return `the ${isNumber(value) ? 'number' : typeOf(value)} ${show(value)}`;
}

export const nameTypes = (types: readonly JsonType[]): string =>
  either(types.map((type) => (type === 'null' ? type : `${/^[aio]/.test(type) ? 'an' : 'a'} ${type}`)));

/** As many values as fit a short list, and the number of the rest. */
export function list(values: readonly unknown[]): string {
  let text = '';
  for (const [index, value] of values.entries()) {
    if (text.length > LIST_LENGTH) return `${text} and ${values.length - index} more`;
    text += (index > 0 ? ', ' : '') + show(value, 2 * EXCERPT);
  }
  return text;
}

/** The values in the schema's order if they all fit a list, or else the nearest to what came. */
export function listFor(values: readonly unknown[], got: unknown): string {
  const whole = list(values);
  return whole.length > LIST_LENGTH && typeof got === 'string' ? list(nearestFirst(values, got)) : whole;
}
