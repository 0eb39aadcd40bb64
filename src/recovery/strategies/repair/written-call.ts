import { type Call, newCallId } from '../../../core/reply.ts';
import type { ModelRequest } from '../../../core/request.ts';
import type { Tool } from '../../../core/tool.ts';
import { tryParse } from '../../../util/json/value.ts';
import type { Parameter, WrittenCall } from '../../../validation/leaks/written-call.ts';
import { allowsValue, readLiteral } from '../../../validation/literals/read.ts';
import { argumentTypes } from '../../../validation/schema/compile.ts';
import { propertiesOf } from './declared.ts';
import { resolveTool, theOnly } from './resolve-tool.ts';

/**
 * Converts a parameter to JSON. Returns undefined if the schema leaves open whether text such as `42` is a number or a
 * string.
 */
function jsonOf({ key, text, form }: Parameter, { schema }: Tool): string | undefined {
  if (form === 'literal') return readLiteral(text)?.text;
  const literal = form === 'untyped' ? readLiteral(text) : undefined;
  if (!literal || literal.kind === 'string') return JSON.stringify(text);
  const types = argumentTypes(schema, key);
  if (types && !allowsValue(types, literal)) return JSON.stringify(text);
  return types && !types.includes('string') ? literal.text : undefined;
}

/** smolagents teaches models to write a tool's only argument without its name, as in `"arguments": "42"`. */
function withOnlyArgumentNamed(text: string, tool: Tool): string {
  const value = tryParse(text);
  const key = typeof value === 'string' && !/^\s*\{/.test(value) && theOnly(Object.keys(propertiesOf(tool)));
  return key ? `{${JSON.stringify(key)}:${text}}` : text;
}

function argumentsOf({ arguments: written }: WrittenCall, tool: Tool, mustCall: boolean): string | undefined {
  if (written === undefined) return undefined;
  if (typeof written === 'string')
    return mustCall && written.startsWith('"') ? withOnlyArgumentNamed(written, tool) : written;
  const members: string[] = [];
  for (const parameter of written) {
    const value = jsonOf(parameter, tool);
    if (!value) return undefined;
    members.push(`${JSON.stringify(parameter.key)}:${value}`);
  }
  return `{${members.join(',')}}`;
}

/** Converts calls that were written as text into real ones, if each is to a declared function and is unambiguous. */
export function toCalls(
  written: readonly WrittenCall[] | undefined,
  { tools, toolChoice }: ModelRequest,
): Call[] | undefined {
  if (!written) return undefined;
  const calls: Call[] = [];
  for (const each of written) {
    const tool = resolveTool(tools, each.name);
    const text = tool?.kind === 'function' ? argumentsOf(each, tool, toolChoice.mode === 'required') : undefined;
    if (!tool || text === undefined) return undefined;
    const { name, namespace } = tool;
    calls.push({ kind: 'function', id: newCallId(), name, ...(namespace && { namespace }), arguments: text });
  }
  return calls;
}

/** Makes `calls` the replacement for one call. The first of them inherits that call's id and signature. */
export const inPlaceOf = ({ id, opaque }: Call, calls: Call[] | undefined): Call[] | undefined =>
  calls?.map((call, index) => (index === 0 ? { ...call, id, ...(opaque && { opaque }) } : call));
