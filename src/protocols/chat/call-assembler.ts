import type { Tool } from '../../core/tool.ts';
import { Json } from '../../util/json/json.ts';
import type { Changes } from '../calls.ts';
import type { CallPiece } from './call.ts';

interface Growing {
  call: CallPiece;
  /** The pieces of its arguments that are not empty. */
  parts: string[];
}

/** Some servers send all the arguments so far in each chunk, or all of them once more at the end. */
function joinParts(parts: string[], changes: Changes): string {
  const joined = parts.join('');
  const last = parts.at(-1) ?? '';
  if (parts.length < 2 || !last.startsWith(parts[0] as string) || Json.tryRead(joined)) return joined;
  const repeats = joined === last + last || parts.every((part) => last.startsWith(part));
  if (!repeats || !Json.tryRead(last)) return joined;
  changes.changed = true;
  return last;
}

/** Joins one choice's streamed pieces into calls, whatever the server did to indexes, ids and names. */
export class CallAssembler {
  readonly #calls: Growing[] = [];
  /** The latest call under each index or, for pieces without one, each id. */
  readonly #latest = new Map<unknown, Growing>();
  readonly #tools: readonly Tool[];
  readonly #changes: Changes;

  constructor(tools: readonly Tool[], changes: Changes) {
    this.#tools = tools;
    this.#changes = changes;
  }

  /** Says whether the piece begins a call, goes on with one, or is an empty one that belongs to none. */
  add(piece: CallPiece): 'call' | 'arguments' | undefined {
    const hasIndex = piece.isLegacy || typeof piece.index === 'number';
    const key = piece.isLegacy ? null : hasIndex ? piece.index : piece.id;
    const current = (key === '' ? undefined : this.#latest.get(key)) ?? (hasIndex ? undefined : this.#calls.at(-1));
    if (!current && !piece.id && !piece.name && !piece.arguments) return undefined;
    if (!current || this.#beginsAnother(current, piece)) {
      const isRegular = piece.name !== '' && (piece.isLegacy || piece.index === this.#calls.length);
      if (!isRegular || current) this.#changes.changed = true;
      const growing = { call: piece, parts: piece.arguments ? [piece.arguments] : [] };
      this.#calls.push(growing);
      this.#latest.set(key, growing);
      return 'call';
    }

    const { call } = current;
    const switchesKind = piece.kind !== call.kind && piece.arguments !== '';
    if (!hasIndex || piece.id || piece.name || switchesKind || (piece.type ?? call.type) !== call.type)
      this.#changes.changed = true;
    if (piece.name !== call.name || this.#continuesName(call.name, piece.name)) call.name += piece.name;
    call.id ||= piece.id;
    call.opaque = { ...call.opaque, ...piece.opaque };
    if (piece.arguments) current.parts.push(piece.arguments);
    return 'arguments';
  }

  calls(): CallPiece[] {
    return this.#calls.map(({ call, parts }) => ({ ...call, arguments: joinParts(parts, this.#changes) }));
  }

  #isDeclared(name: string): boolean {
    return this.#tools.some((tool) => tool.name === name);
  }

  #continuesName(name: string, more: string): boolean {
    return more !== '' && this.#tools.some((tool) => tool.name.startsWith(name + more)) && !this.#isDeclared(name);
  }

  /** Only a name can begin a call. But a name may also be split, or repeated under the same or a new id. */
  #beginsAnother({ call, parts }: Growing, piece: CallPiece): boolean {
    if (piece.name === '' || call.name === '') return false;
    const hasNewId = piece.id !== '' && call.id !== '' && piece.id !== call.id;
    const hasSameId = piece.id !== '' && piece.id === call.id;
    if (piece.name !== call.name) {
      if (this.#continuesName(call.name, piece.name)) return false;
      return hasNewId || parts.length > 0 || (this.#isDeclared(call.name) && this.#isDeclared(piece.name));
    }
    if (parts.length === 0) return hasNewId && piece.arguments === '';
    const mayBegin = piece.arguments === '' ? hasNewId : /^\s*\{/.test(piece.arguments);
    if (!mayBegin || !/\}\s*$/.test((parts.at(-1) as string).slice(-64))) return false;
    const sofar = parts.join('');
    return Json.tryRead(sofar) !== undefined && !(hasSameId && piece.arguments === sofar);
  }
}
