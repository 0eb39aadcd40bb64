// Helpers for reading parsed JSON that is not trusted. A value of the wrong type is treated as absent.
import { BigNumber } from './big-number.ts';

export type Fields = Record<string, unknown>;

/** An object or an array. */
export const isContainer = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !(value instanceof BigNumber);

export const isObject = (value: unknown): value is Fields => isContainer(value) && !Array.isArray(value);

const NO_FIELDS: Fields = Object.freeze({});
const NO_ITEMS: readonly unknown[] = Object.freeze([]);

export const asObject = (value: unknown): Fields => (isObject(value) ? value : NO_FIELDS);

export const asArray = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : NO_ITEMS);

export const asString = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const asNumber = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

/** How every JSON text begins. JSON.parse takes far longer to throw than this takes to refuse ordinary words. */
const JSON_START = /^[ \t\r\n]*(?:[{["\d-]|true|false|null)/;

/** The value of a JSON text, or undefined if it is not one. */
export function tryParse(text: string): unknown {
  if (!JSON_START.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
