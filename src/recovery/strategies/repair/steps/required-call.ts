// Under `tool_choice: required`, text cannot be the answer, and some frameworks read a call out of it themselves.
import type { ModelRequest } from '../../../../core/request.ts';
import type { Tool } from '../../../../core/tool.ts';
import type { Json } from '../../../../util/json/json.ts';
import { asArray, asObject } from '../../../../util/json/value.ts';
import { leakIn } from '../../../../validation/checks/leak.ts';
import { readJsonCalls } from '../../../../validation/leaks/readers/envelope.ts';
import type { WrittenCall } from '../../../../validation/leaks/written-call.ts';
import { Cursor } from '../../../../validation/literals/cursor.ts';
import { readJson } from '../../../../validation/literals/read.ts';
import { escapeControlCharacters } from '../../../../validation/literals/syntax.ts';
import { declares } from '../declared.ts';
import { theOnly } from '../resolve-tool.ts';
import type { ChoiceStep } from '../step.ts';
import { toCalls } from '../written-call.ts';

/** The name of pydantic-ai's output tool. With several output types, it adds each type's name. */
const OUTPUT_TOOL = /^final_result(?:_|$)/;
const OPENING_FENCE = /```\w{0,20}\s{0,20}$/;

function fits(object: Json, tool: Tool): boolean {
  const keys = new Set(object.members().map(({ key }) => key));
  const hasRequired = asArray(asObject(tool.schema).required).every((key) => keys.has(String(key)));
  return keys.size > 0 && hasRequired && [...keys].every((key) => declares(tool, key));
}

/** The one tool whose arguments the object is. Beside prose, it has to be an output tool or the only tool there is. */
function toolFor(object: Json, isWholeMessage: boolean, { tools, toolChoice }: ModelRequest): Tool | undefined {
  const callable = tools.filter(({ kind, name }) => kind === 'function' && (toolChoice.names?.includes(name) ?? true));
  const outputs = callable.filter(({ name }) => OUTPUT_TOOL.test(name));
  const candidates = outputs.length > 0 ? outputs : isWholeMessage || callable.length === 1 ? callable : [];
  return theOnly(candidates.filter((tool) => fits(object, tool)));
}

function callsIn(object: Json, isWholeMessage: boolean, request: ModelRequest): WrittenCall[] | undefined {
  const tool = toolFor(object, isWholeMessage, request);
  if (tool) return [{ name: tool.name, arguments: object.text }];
  const calls = readJsonCalls(new Cursor(object.text), { tools: request.tools, isMarked: true });
  return calls?.some(({ isWeak }) => isWeak) ? undefined : calls;
}

/**
 * Makes a call of the one JSON object in the text. smolagents reads `{"name": ..., "arguments": ...}` from the first
 * brace to the last, and pydantic-ai reads its output tool's arguments, bare or fenced.
 */
export const requiredCall: ChoiceStep = {
  name: 'required_call',
  apply(choice, request) {
    if (request.toolChoice.mode !== 'required' || choice.calls.length > 0) return undefined;
    const { text } = choice;
    const [start, end] = [text.indexOf('{'), text.lastIndexOf('}') + 1];
    // A brace that opens after the object may be a second call that was cut off.
    if (start < 0 || text.includes('{', end)) return undefined;
    const object = readJson(escapeControlCharacters(text.slice(start, end)));
    const leak = leakIn(choice, request)?.leak;
    // JSON inside a model's own markup may be only one value of a call.
    if (!object || (leak && !leak.suspected)) return undefined;

    const before = text.slice(0, Math.min(start, leak?.start ?? start)).replace(OPENING_FENCE, '');
    const isWholeMessage = before.trim() === '' && ['', '```'].includes(text.slice(end).trim());
    const calls = toCalls(callsIn(object, isWholeMessage, request), request);
    return calls && { ...choice, text: before, calls, finish: 'calls' };
  },
};
