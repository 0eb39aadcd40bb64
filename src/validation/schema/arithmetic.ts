// Arithmetic on numbers as they were written, in decimals.
import { type JsonNumber, toDecimal } from '../../util/json/big-number.ts';
import { spend } from '../deadline.ts';

const STEPS_PER_DIGIT = 200;

/** Both numbers as integers, by one power of ten. */
function scaled(first: JsonNumber, second: JsonNumber): [bigint, bigint] {
  const [a, b] = [toDecimal(String(first)), toDecimal(String(second))];
  spend((a.digits.length + b.digits.length + Math.abs(a.exponent - b.exponent)) * STEPS_PER_DIGIT);
  const scale = ({ digits, exponent }: typeof a) =>
    BigInt(digits) * 10n ** BigInt(exponent - Math.min(a.exponent, b.exponent));
  return [scale(a), scale(b)];
}

/** Negative if `a` is less than `b`, and 0 if they are equal. */
export function compare(a: JsonNumber, b: JsonNumber): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  const [first, second] = scaled(a, b);
  return Number(first - second);
}

/** In binary, 19.99 is no multiple of 0.01, and a tolerance passes near misses. */
function isMultiple(value: JsonNumber, step: JsonNumber): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(step)) return Number(value) % Number(step) === 0;
  const [whole, part] = scaled(value, step);
  return whole % part === 0n;
}

/** The keywords that limit a number, each with its test and its words. */
export const NUMBER_LIMITS = {
  minimum: { words: 'at least', allows: (value, limit) => compare(value, limit) >= 0 },
  exclusiveMinimum: { words: 'greater than', allows: (value, limit) => compare(value, limit) > 0 },
  maximum: { words: 'at most', allows: (value, limit) => compare(value, limit) <= 0 },
  exclusiveMaximum: { words: 'less than', allows: (value, limit) => compare(value, limit) < 0 },
  multipleOf: { words: 'a multiple of', allows: isMultiple },
} satisfies Record<string, { words: string; allows(value: JsonNumber, limit: JsonNumber): boolean }>;

export type NumberLimit = keyof typeof NUMBER_LIMITS;
