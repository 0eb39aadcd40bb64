import type { Call } from '../../core/reply.ts';
import { isObject } from '../../util/json/value.ts';
import type { Deviations } from '../common/deviations.ts';
import { argumentText } from '../common/normalise-calls.ts';
import { type Span, spansIn, textOf } from '../common/reading.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { asUnchecked } from '../common/unchecked.ts';
import type { AssistantMessage, CustomCall, FunctionCall, ToolCall } from './wire-types.ts';

/** A call in the older `function_call` form has no id, so it is given this one. */
export const LEGACY_ID = 'function_call';

/** A call, or a piece of a streamed call, with the `index` and `type` that the server gave it. */
export interface CallPiece extends Call {
  index: unknown;
  type: unknown;
  isLegacy: boolean;
}

const isText = (value: unknown) => value == null || typeof value === 'string';

function readPiece(entry: unknown, span: Span, deviations: Deviations): CallPiece {
  const { index, id, type, function: declared, custom, ...opaque } = asUnchecked<ToolCall>(entry);
  const isCustom = isObject(custom) && !isObject(declared);
  // A client might read either of the two, so it must get only the one that was checked.
  if (isObject(custom) && !isCustom) deviations.note('a call is both a function call and a custom one');
  const fields = asUnchecked<FunctionCall | CustomCall>(isCustom ? custom : declared);
  const at = isCustom ? '/custom/input' : '/function/arguments';
  if (!isText(id) || !isText(fields.name)) deviations.note('the id or name of a call is not text');
  return {
    kind: isCustom ? 'freeform' : 'function',
    id: textOf(id),
    name: textOf(fields.name),
    arguments: argumentText(isCustom ? fields.input : fields.arguments, () => span()?.at(at), deviations),
    opaque,
    index,
    type,
    isLegacy: false,
  };
}

/** Reads the calls in a message or a delta. `span` finds the original text of that message or delta. */
export function readPieces(message: Unchecked<AssistantMessage>, span: Span, deviations: Deviations): CallPiece[] {
  const { tool_calls: list, function_call: legacy } = message;
  const pieces: CallPiece[] = [];
  if (Array.isArray(list)) {
    const spanOf = spansIn(() => span()?.get('tool_calls'));
    for (const [index, entry] of list.entries()) pieces.push(readPiece(entry, () => spanOf(index), deviations));
  } else if (list) {
    deviations.note('tool_calls is not a list');
    pieces.push(readPiece(list, () => span()?.get('tool_calls'), deviations));
  }
  if (legacy) {
    const wrapped = () => span()?.with({ function: span()?.get('function_call') });
    pieces.push({ ...readPiece({ function: legacy }, wrapped, deviations), isLegacy: true });
  }
  return pieces;
}

export const wireType = ({ kind }: Call): ToolCall['type'] => (kind === 'freeform' ? 'custom' : 'function');

export const writeFunction = (call: Call): FunctionCall => ({ name: call.name, arguments: call.arguments });

export const writeCall = (call: Call): ToolCall =>
  call.kind === 'freeform'
    ? { id: call.id, type: 'custom', custom: { name: call.name, input: call.arguments }, ...call.opaque }
    : { id: call.id, type: 'function', function: writeFunction(call), ...call.opaque };

/** Returns the fields of a message that hold `calls`. */
export function writeCalls(calls: Call[], isLegacy: boolean): Pick<AssistantMessage, 'tool_calls' | 'function_call'> {
  const [first] = calls;
  return {
    tool_calls: first && !isLegacy ? calls.map(writeCall) : undefined,
    function_call: first && isLegacy ? writeFunction(first) : undefined,
  };
}
