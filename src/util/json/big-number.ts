/**
 * Below this size a double holds every integer exactly, and whoever receives a fraction reads it as a double anyway.
 */
const BIG = 1e15;
const NUMBER = /^(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;

/**
 * Splits a number into `digits` times 10 to the `exponent`. Needless zeros are dropped, so equal numbers split alike.
 */
export function toDecimal(text: string): { digits: string; exponent: number } {
  const [, sign, whole = '', fraction = '', power = '0'] = NUMBER.exec(text) ?? [];
  const digits = (whole + fraction).replace(/^0+/, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  if (end === 0) return { digits: '0', exponent: 0 };
  return { digits: sign + digits.slice(0, end), exponent: Number(power) - fraction.length + digits.length - end };
}

/** One spelling for each number: `1.50` and `0.15e1` are both `15e-1`. */
export function spellNumber(text: string): string {
  const { digits, exponent } = toDecimal(text);
  return `${digits}e${exponent}`;
}

/**
 * Represents, inside a parsed value, a large number whose last digits a double would lose, such as a 64-bit id.
 * `writeJson` writes its exact digits, while `JSON.stringify` writes the nearest double.
 */
export class BigNumber {
  readonly text: string;

  private constructor(text: string) {
    this.text = text;
  }

  /** Returns undefined unless the text is a large number that a double would round. */
  static read(text: string): BigNumber | undefined {
    const nearest = Number(text);
    if (Math.abs(nearest) < BIG || !Number.isFinite(nearest) || !NUMBER.test(text)) return undefined;
    return spellNumber(text) === spellNumber(String(nearest)) ? undefined : new BigNumber(text);
  }

  get isInteger(): boolean {
    return toDecimal(this.text).exponent >= 0;
  }

  toString(): string {
    return this.text;
  }

  toJSON(): number {
    return Number(this.text);
  }
}

export type JsonNumber = number | BigNumber;

export const isNumber = (value: unknown): value is JsonNumber =>
  typeof value === 'number' || value instanceof BigNumber;
