import type { Call } from '../../core/reply.ts';
import { asObject, type Fields, isObject } from '../../util/json/value.ts';
import { argumentText, type Changes } from '../calls.ts';
import { type Span, spansIn, textOf } from '../wire.ts';

/** The older `function_call` has no id, and goes by this one. */
export const LEGACY_ID = 'function_call';

/** A call, or in a stream a piece of one, with its place on the wire. */
export interface CallPiece extends Call {
  index: unknown;
  type: unknown;
  isLegacy: boolean;
}

const isText = (value: unknown) => value == null || typeof value === 'string';

function readPiece(entry: unknown, span: Span, changes: Changes): CallPiece {
  const { index, id, type, function: declared, custom, ...opaque } = asObject(entry);
  const isCustom = isObject(custom) && !isObject(declared);
  // A client may read either, so it must get only the one that was checked.
  if (isObject(custom) && !isCustom) changes.changed = true;
  const fields = asObject(isCustom ? custom : declared);
  const at = isCustom ? '/custom/input' : '/function/arguments';
  if (!isText(id) || !isText(fields.name)) changes.changed = true;
  return {
    kind: isCustom ? 'freeform' : 'function',
    id: textOf(id),
    name: textOf(fields.name),
    arguments: argumentText(isCustom ? fields.input : fields.arguments, () => span()?.at(at), changes),
    opaque,
    index,
    type,
    isLegacy: false,
  };
}

/** The calls in a message or a delta. `span` finds the message's own text. */
export function readPieces(message: Fields, span: Span, changes: Changes): CallPiece[] {
  const { tool_calls: list, function_call: legacy } = message;
  const pieces: CallPiece[] = [];
  if (Array.isArray(list)) {
    const spanOf = spansIn(() => span()?.get('tool_calls'));
    for (const [index, entry] of list.entries()) pieces.push(readPiece(entry, () => spanOf(index), changes));
  } else if (list) {
    changes.changed = true;
    pieces.push(readPiece(list, () => span()?.get('tool_calls'), changes));
  }
  if (legacy) {
    const wrapped = () => span()?.with({ function: span()?.get('function_call') });
    pieces.push({ ...readPiece({ function: legacy }, wrapped, changes), isLegacy: true });
  }
  return pieces;
}

export const wireType = ({ kind }: Call): string => (kind === 'freeform' ? 'custom' : 'function');

export const writeFunction = (call: Call): Fields => ({ name: call.name, arguments: call.arguments });

export const writeCall = (call: Call): Fields => ({
  id: call.id,
  type: wireType(call),
  [wireType(call)]: call.kind === 'freeform' ? { name: call.name, input: call.arguments } : writeFunction(call),
  ...call.opaque,
});

/** The fields of a message that hold `calls`. */
export function writeCalls(calls: Call[], isLegacy: boolean): Fields {
  const [first] = calls;
  return {
    tool_calls: first && !isLegacy ? calls.map(writeCall) : undefined,
    function_call: first && isLegacy ? writeFunction(first) : undefined,
  };
}
