import { Chunks } from '../chunks.ts';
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
/** The numbers for each member in a scan's outline. */
const ENTRY_LENGTH = 5;
const COMMA = Buffer.from(',');
const BACKSLASH = 0x5c;

/**
 * A JSON value as a span of bytes. Its parts are found on demand, and an edit replaces only their spans,
 * so nothing else is lost: repeated keys, integers above 2^53, `1.50`. An edited value shares its unchanged bytes
 * with the original.
 */
export class Json {
  readonly source: Chunks;
  readonly start: number;
  readonly end: number;
  /** Where a scan has found this value's members: the scan's outline, and the place of the first member in it. */
  #outline?: number[];
  readonly #firstEntry: number;
  #members?: Member[];

  private constructor(source: Chunks, start: number, end: number, outline?: number[], firstEntry = 0) {
    this.source = source;
    this.start = start;
    this.end = end;
    this.#outline = outline;
    this.#firstEntry = firstEntry;
  }

  /** Throws a JsonError unless `text` is exactly one JSON value. */
  static read(text: Chunks | Buffer | string, options?: ScanOptions): Json {
    const source = Chunks.of(text);
    const { start, end, outline } = scanText(source, options);
    return new Json(source, start, end, outline);
  }

  static tryRead(text: Chunks | Buffer | string, options?: ScanOptions): Json | undefined {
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
    const source = Chunks.collect(pieces);
    return new Json(source, 0, source.length);
  }

  static #piecesOf(value: unknown): Buffer[] {
    const { source, start, end } = Json.of(value);
    return source.pieces(start, end);
  }

  get kind(): JsonKind {
    return KINDS[String.fromCharCode(this.source.byteAt(this.start) as number)] ?? 'number';
  }

  get bytes(): Buffer {
    return this.source.slice(this.start, this.end);
  }

  get text(): string {
    return this.source.toString(this.start, this.end);
  }

  /** Like JSON.parse, except that a large number which would be rounded becomes a BigNumber. */
  parse(): unknown {
    return this.kind === 'string' ? readString(this.source, this.start, this.end) : parseExact(this.text);
  }

  /** An object's members or an array's items in order, repeated keys included. A scalar has none. */
  members(): Member[] {
    if (this.#members) return this.#members;
    const outline = this.#scanned();
    const members: Member[] = [];
    for (let at = this.#firstEntry; this.#hasEntry(outline, at); at = outline[at + 4] as number) {
      const start = outline[at] as number;
      const keyEnd = outline[at + 1] as number;
      const key = keyEnd > start ? readString(this.source, start, keyEnd) : String(members.length);
      members.push({ key, start, value: this.#valueAt(outline, at) });
    }
    this.#members = members;
    return members;
  }

  /** Whether this is an array that is not empty. */
  get hasItems(): boolean {
    if (this.kind !== 'array') return false;
    return this.source.pieces(this.start + 1, this.end - 1).some((piece) => skipSpace(piece, 0) < piece.length);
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

  /**
   * Like `get` on an object, for a key that begins with an ASCII letter. It leaves the other members undecoded and keeps
   * none, which suits reading a field or two from each of a thousand messages.
   */
  peek(key: string): Json | undefined {
    if (this.kind !== 'object') return undefined;
    const outline = this.#scanned();
    let found: number | undefined;
    for (let at = this.#firstEntry; this.#hasEntry(outline, at); at = outline[at + 4] as number) {
      const start = outline[at] as number;
      const first = this.source.byteAt(start + 1);
      const mayMatch = first === key.charCodeAt(0) || first === BACKSLASH;
      if (mayMatch && readString(this.source, start, outline[at + 1] as number) === key) found = at;
    }
    return found === undefined ? undefined : this.#valueAt(outline, found);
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
      pieces.push(...this.source.pieces(at, part.start), ...Json.#piecesOf(value));
      at = part.end;
    }
    return Json.#join([...pieces, ...this.source.pieces(at, this.end)]);
  }

  /** This object with members set, added or, where the value is undefined, removed. */
  with(changes: Record<string, unknown>): Json {
    const present = new Set<string>();
    const members = this.members().flatMap(({ key, start, value }) => {
      present.add(key);
      if (!Object.hasOwn(changes, key)) return [this.source.pieces(start, value.end)];
      return changes[key] === undefined
        ? []
        : [[...this.source.pieces(start, value.start), ...Json.#piecesOf(changes[key])]];
    });
    for (const [key, value] of Object.entries(changes)) {
      if (value !== undefined && !present.has(key))
        members.push([Buffer.from(`${JSON.stringify(key)}:`), ...Json.#piecesOf(value)]);
    }
    const inside = members.flatMap((pieces, index) => (index > 0 ? [COMMA, ...pieces] : pieces));
    return Json.#join([Buffer.from('{'), ...inside, Buffer.from('}')]);
  }

  /** This array with more items at its end. */
  append(items: readonly unknown[]): Json {
    if (items.length === 0) return this;
    const { source, start, end } = this;
    if (!this.hasItems) return Json.of(items);
    return Json.#join([...source.pieces(start, end - 1), COMMA, Json.of(items).bytes.subarray(1)]);
  }

  #scanned(): number[] {
    this.#outline ??= scanValue(this.source, this.start).outline;
    return this.#outline;
  }

  #hasEntry(outline: number[], at: number): boolean {
    return at < outline.length && (outline[at] as number) < this.end;
  }

  #valueAt(outline: number[], at: number): Json {
    const start = outline[at + 2] as number;
    const end = outline[at + 3] as number;
    // A value with no entries of its own may lie below the outline's last level, so it is scanned when needed.
    return (outline[at + 4] as number) > at + ENTRY_LENGTH
      ? new Json(this.source, start, end, outline, at + ENTRY_LENGTH)
      : new Json(this.source, start, end);
  }
}

function readString(source: Chunks, start: number, end: number): string {
  const inside = source.toString(start + 1, end - 1);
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
