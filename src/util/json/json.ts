import { BigNumber } from './big-number.ts';
import { parseExact } from './exact.ts';
import { pointerKeys } from './pointer.ts';
import { type ScanOptions, scanText, scanValue, skipSpace } from './scan.ts';
import { isObject } from './value.ts';

type JsonKind = 'object' | 'array' | 'string' | 'number' | 'boolean' | 'null';

export interface Member {
  /** The key, or for an array's item its position. */
  key: string;
  /** Where the member begins, key included. */
  start: number;
  value: Json;
}

const KINDS: Record<string, JsonKind> = {
  '{': 'object',
  '[': 'array',
  '"': 'string',
  t: 'boolean',
  f: 'boolean',
  n: 'null',
};
const COMMA = Buffer.from(',');

/**
 * A JSON value as a span of bytes. Its parts are found on demand, and an edit replaces only their spans,
 * so nothing else is lost: repeated keys, integers above 2^53, `1.50`.
 */
export class Json {
  readonly source: Buffer;
  readonly start: number;
  readonly end: number;
  /** True if `source` is known to have no long number, so that plain JSON.parse is exact for it. */
  readonly #isPlain: boolean;
  #children?: number[];
  #members?: Member[];

  private constructor(source: Buffer, start: number, end: number, isPlain = false, children?: number[]) {
    this.source = source;
    this.start = start;
    this.end = end;
    this.#isPlain = isPlain;
    this.#children = children;
  }

  /** Throws a JsonError unless `text` is exactly one JSON value. */
  static read(text: Buffer | string, options?: ScanOptions): Json {
    const source = typeof text === 'string' ? Buffer.from(text) : text;
    const { start, end, children, longNumbers, isPartial } = scanText(source, options);
    return new Json(source, start, end, longNumbers.length === 0 && !isPartial, children);
  }

  static tryRead(text: Buffer | string, options?: ScanOptions): Json | undefined {
    try {
      return Json.read(text, options);
    } catch {
      return undefined;
    }
  }

  /** Serialises a plain value. Any Json inside it keeps its text. */
  static of(value: unknown): Json {
    return value instanceof Json ? value : Json.#join([Buffer.from(writeJson(value))]);
  }

  static #join(pieces: Buffer[]): Json {
    const source = Buffer.concat(pieces);
    return new Json(source, 0, source.length);
  }

  get kind(): JsonKind {
    return KINDS[String.fromCharCode(this.source[this.start] as number)] ?? 'number';
  }

  get bytes(): Buffer {
    return this.source.subarray(this.start, this.end);
  }

  get text(): string {
    return this.source.toString('utf8', this.start, this.end);
  }

  /** Like JSON.parse, except that a large number which would be rounded becomes a BigNumber. */
  parse(): unknown {
    return this.#isPlain ? JSON.parse(this.text) : parseExact(this.text, this.bytes);
  }

  /** An object's members or an array's items in order, repeated keys included. A scalar has none. */
  members(): Member[] {
    if (this.#members) return this.#members;
    const children = this.#children ?? scanValue(this.source, this.start).children;
    const members: Member[] = [];
    for (let at = 0; at < children.length; at += 4) {
      const start = children[at] as number;
      const keyEnd = children[at + 1] as number;
      const key = keyEnd > start ? readKey(this.source, start, keyEnd) : String(at / 4);
      members.push({
        key,
        start,
        value: new Json(this.source, children[at + 2] as number, children[at + 3] as number, this.#isPlain),
      });
    }
    // The list is cached only once it is complete, because the watchdog may interrupt the loop.
    this.#members = members;
    return members;
  }

  items(): Json[] {
    return this.kind === 'array' ? this.members().map(({ value }) => value) : [];
  }

  /** The value of a member. If the key is repeated the last one wins, as in JSON.parse. */
  get(key: string): Json | undefined {
    const members = this.members();
    for (let at = members.length - 1; at >= 0; at--) if (members[at]?.key === key) return members[at]?.value;
    return undefined;
  }

  /** The value at a JSON Pointer. */
  at(pointer: string): Json | undefined {
    return pointerKeys(pointer).reduce<Json | undefined>((parent, key) => parent?.get(key), this);
  }

  /** This value with some of its parts, at any depth, replaced. The parts must not overlap. */
  replace(edits: Iterable<readonly [part: Json, value: unknown]>): Json {
    const pieces: Buffer[] = [];
    let at = this.start;
    for (const [part, value] of [...edits].sort(([a], [b]) => a.start - b.start)) {
      pieces.push(this.source.subarray(at, part.start), Json.of(value).bytes);
      at = part.end;
    }
    return Json.#join([...pieces, this.source.subarray(at, this.end)]);
  }

  /** This object with members set, added or, where the value is undefined, removed. */
  with(changes: Record<string, unknown>): Json {
    const present = new Set<string>();
    const members = this.members().flatMap(({ key, start, value }) => {
      present.add(key);
      if (!Object.hasOwn(changes, key)) return [[this.source.subarray(start, value.end)]];
      return changes[key] === undefined
        ? []
        : [[this.source.subarray(start, value.start), Json.of(changes[key]).bytes]];
    });
    for (const [key, value] of Object.entries(changes)) {
      if (value !== undefined && !present.has(key))
        members.push([Buffer.from(`${JSON.stringify(key)}:`), Json.of(value).bytes]);
    }
    const inside = members.flatMap((pieces, index) => (index > 0 ? [COMMA, ...pieces] : pieces));
    return Json.#join([Buffer.from('{'), ...inside, Buffer.from('}')]);
  }

  /** This array with more items at its end. */
  append(items: readonly unknown[]): Json {
    if (items.length === 0) return this;
    const { source, start, end } = this;
    const isEmpty = source[skipSpace(source, start + 1)] === 0x5d;
    return isEmpty
      ? Json.of(items)
      : Json.#join([source.subarray(start, end - 1), COMMA, Json.of(items).bytes.subarray(1)]);
  }
}

function readKey(source: Buffer, start: number, end: number): string {
  const inside = source.toString('utf8', start + 1, end - 1);
  return inside.includes('\\') ? JSON.parse(`"${inside}"`) : inside;
}

/** JSON.stringify, except that any Json or BigNumber inside `value` keeps its text. */
export function writeJson(value: unknown): string {
  if (value instanceof Json || value instanceof BigNumber) return value.text;
  if (Array.isArray(value)) return `[${value.map(writeJson).join(',')}]`;
  if (!isObject(value)) return JSON.stringify(value) ?? 'null';
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${writeJson(member)}`).join(',')}}`;
}
