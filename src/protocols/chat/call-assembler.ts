import type { Tool } from '../../core/tool.ts';
import type { StreamDeviations } from '../common/deviations.ts';
import { StreamedArguments } from '../common/streamed-arguments.ts';
import type { CallPiece } from './call.ts';

interface PartialCall {
  call: CallPiece;
  args: StreamedArguments;
}

const opensObject = ({ arguments: text }: CallPiece) => /^\s*\{/.test(text);

/** Joins one choice's streamed pieces into calls, whatever the server did to indexes, ids and names. */
export class CallAssembler {
  readonly #calls: PartialCall[] = [];
  /** The latest call under each index. Pieces that have no index are keyed by their id. */
  readonly #latestByKey = new Map<unknown, PartialCall>();
  readonly #tools: readonly Tool[];
  readonly #deviations: StreamDeviations;

  constructor(tools: readonly Tool[], deviations: StreamDeviations) {
    this.#tools = tools;
    this.#deviations = deviations;
  }

  /**
   * Returns whether the piece begins a call or continues one, and what it adds to the arguments. Returns undefined if
   * the piece is empty and stray.
   */
  add(piece: CallPiece): { kind: 'call' | 'arguments'; text: string } | undefined {
    const hasIndex = piece.isLegacy || typeof piece.index === 'number';
    const key = piece.isLegacy ? null : hasIndex ? piece.index : piece.id;
    const current =
      (key === '' ? undefined : this.#latestByKey.get(key)) ??
      (hasIndex ? this.#continuedUnderNewIndex(piece) : this.#calls.at(-1));
    if (!current && !piece.id && !piece.name && !piece.arguments) return undefined;
    if (!current || this.#beginsAnother(current, piece)) {
      const isRegular = piece.name !== '' && (piece.isLegacy || piece.index === this.#calls.length);
      if (!isRegular || current) this.#deviations.note('a call begins without a name, or under the wrong index');
      const started = { call: piece, args: new StreamedArguments(piece.kind === 'function', this.#deviations) };
      this.#calls.push(started);
      this.#latestByKey.set(key, started);
      return { kind: 'call', text: started.args.add(piece.arguments) };
    }

    const { call } = current;
    const switchesKind = piece.kind !== call.kind && piece.arguments !== '';
    if (!hasIndex || piece.id || piece.name || switchesKind || (piece.type ?? call.type) !== call.type)
      this.#deviations.note('a later piece of a call lacks its index, or repeats or changes its other fields');
    if (piece.name !== call.name || this.#continuesName(call.name, piece.name)) call.name += piece.name;
    call.id ||= piece.id;
    call.opaque = { ...call.opaque, ...piece.opaque };
    return { kind: 'arguments', text: current.args.add(piece.arguments) };
  }

  calls(): CallPiece[] {
    return this.#calls.map(({ call, args }) => ({ ...call, arguments: args.text() }));
  }

  /** Some servers count pieces, and not calls, in `index`. Returns the call that such a piece continues. */
  #continuedUnderNewIndex(piece: CallPiece): PartialCall | undefined {
    const last = this.#calls.at(-1);
    if (!last || piece.isLegacy || last.call.isLegacy || piece.arguments === '') return undefined;
    const hasSameId = piece.id !== '' && piece.id === last.call.id;
    if (piece.name !== '' && !(hasSameId && piece.name === last.call.name)) return undefined;
    const hasNewId = piece.id !== '' && !hasSameId;
    const isFinished = () => last.args.isComplete && !(last.args.isPlaceholder && piece.name === '');
    if (opensObject(piece) && (hasNewId || isFinished())) return undefined;
    this.#deviations.note('a call goes on under a new index');
    return last;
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
  #beginsAnother({ call, args }: PartialCall, piece: CallPiece): boolean {
    if (piece.name === '' || call.name === '') return false;
    const hasNewId = piece.id !== '' && call.id !== '' && piece.id !== call.id;
    const hasSameId = piece.id !== '' && piece.id === call.id;
    if (piece.name !== call.name) {
      if (this.#continuesName(call.name, piece.name)) return false;
      return hasNewId || args.lastPiece !== '' || (this.#isDeclared(call.name) && this.#isDeclared(piece.name));
    }
    if (args.lastPiece === '') return hasNewId && piece.arguments === '';
    const mayBegin = piece.arguments === '' ? hasNewId : opensObject(piece);
    if (!mayBegin || !args.isComplete) return false;
    return !(hasSameId && (args.isPlaceholder || piece.arguments === args.text()));
  }
}
