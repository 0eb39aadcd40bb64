import type { Tool } from '../../core/tool.ts';
import { Json } from '../../util/json/json.ts';
import type { Deviations } from '../common/deviations.ts';
import type { CallPiece } from './call.ts';

interface PartialCall {
  call: CallPiece;
  /** The pieces of its arguments that are not empty. */
  parts: string[];
}

/**
 * Joins the pieces of arguments. Some servers send all the arguments so far in each chunk, or repeat them at the end.
 */
function joinParts(parts: string[], deviations: Deviations): string {
  const joined = parts.join('');
  const last = parts.at(-1) ?? '';
  if (parts.length < 2 || !last.startsWith(parts[0] as string) || Json.tryRead(joined)) return joined;
  const repeats = joined === last + last || parts.every((part) => last.startsWith(part));
  if (!repeats || !Json.tryRead(last)) return joined;
  deviations.note('the arguments are repeated in later chunks');
  return last;
}

/** Joins one choice's streamed pieces into calls, whatever the server did to indexes, ids and names. */
export class CallAssembler {
  readonly #calls: PartialCall[] = [];
  /** The latest call under each index. Pieces that have no index are keyed by their id. */
  readonly #latestByKey = new Map<unknown, PartialCall>();
  readonly #tools: readonly Tool[];
  readonly #deviations: Deviations;

  constructor(tools: readonly Tool[], deviations: Deviations) {
    this.#tools = tools;
    this.#deviations = deviations;
  }

  /**
   * Returns `call` if the piece begins a call, `arguments` if it continues one, and undefined if it is empty and stray.
   */
  add(piece: CallPiece): 'call' | 'arguments' | undefined {
    const hasIndex = piece.isLegacy || typeof piece.index === 'number';
    const key = piece.isLegacy ? null : hasIndex ? piece.index : piece.id;
    const current =
      (key === '' ? undefined : this.#latestByKey.get(key)) ?? (hasIndex ? undefined : this.#calls.at(-1));
    if (!current && !piece.id && !piece.name && !piece.arguments) return undefined;
    if (!current || this.#beginsAnother(current, piece)) {
      const isRegular = piece.name !== '' && (piece.isLegacy || piece.index === this.#calls.length);
      if (!isRegular || current) this.#deviations.note('a call begins without a name, or under the wrong index');
      const started = { call: piece, parts: piece.arguments ? [piece.arguments] : [] };
      this.#calls.push(started);
      this.#latestByKey.set(key, started);
      return 'call';
    }

    const { call } = current;
    const switchesKind = piece.kind !== call.kind && piece.arguments !== '';
    if (!hasIndex || piece.id || piece.name || switchesKind || (piece.type ?? call.type) !== call.type)
      this.#deviations.note('a later piece of a call lacks its index, or repeats or changes its other fields');
    if (piece.name !== call.name || this.#continuesName(call.name, piece.name)) call.name += piece.name;
    call.id ||= piece.id;
    call.opaque = { ...call.opaque, ...piece.opaque };
    if (piece.arguments) current.parts.push(piece.arguments);
    return 'arguments';
  }

  calls(): CallPiece[] {
    return this.#calls.map(({ call, parts }) => ({ ...call, arguments: joinParts(parts, this.#deviations) }));
  }

  #isDeclared(name: string): boolean {
    return this.#tools.some((tool) => tool.name === name);
  }

  #continuesName(name: string, more: string): boolean {
    return more !== '' && this.#tools.some((tool) => tool.name.startsWith(name + more)) && !this.#isDeclared(name);
  }

  /**
   * Whether a piece begins a new call although it has the index of an earlier one. Only a piece with a name can, but
   * servers also split a name over pieces, or repeat it in every piece under the same id or a new one.
   */
  #beginsAnother({ call, parts }: PartialCall, piece: CallPiece): boolean {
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
    const argumentsSoFar = parts.join('');
    return Json.tryRead(argumentsSoFar) !== undefined && !(hasSameId && piece.arguments === argumentsSoFar);
  }
}
