// Exact decimal arithmetic on numbers as they were written, for the keywords that limit a number.
import { type JsonNumber, toDecimal } from '../../util/json/big-number.ts';
import { countSteps } from '../work.ts';

/** Multiplies both numbers by the same power of ten, so that both become integers. */
function scaled(first: JsonNumber, second: JsonNumber): [bigint, bigint] {
  const [a, b] = [toDecimal(String(first)), toDecimal(String(second))];
  countSteps('schemaSteps', a.digits.length + b.digits.length + Math.abs(a.exponent - b.exponent));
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

/**
 * Uses decimals because in floating point 19.99 is not a multiple of 0.01, and a tolerance would accept near misses.
 */
function isMultiple(value: JsonNumber, step: JsonNumber): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(step)) return Number(value) % Number(step) === 0;
  const [whole, part] = scaled(value, step);
  return whole % part === 0n;
}

/** The keywords that limit a number, each with its test and the words that describe it in a message. */
export const NUMBER_LIMITS = {
  minimum: { words: 'at least', allows: (value, limit) => compare(value, limit) >= 0 },
  exclusiveMinimum: { words: 'greater than', allows: (value, limit) => compare(value, limit) > 0 },
  maximum: { words: 'at most', allows: (value, limit) => compare(value, limit) <= 0 },
  exclusiveMaximum: { words: 'less than', allows: (value, limit) => compare(value, limit) < 0 },
  multipleOf: { words: 'a multiple of', allows: isMultiple },
} satisfies Record<string, { words: string; allows(value: JsonNumber, limit: JsonNumber): boolean }>;

export type NumberLimit = keyof typeof NUMBER_LIMITS;
