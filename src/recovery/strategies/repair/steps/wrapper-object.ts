import type { Tool } from '../../../../core/tool.ts';
import type { Member } from '../../../../util/json/json.ts';
import { ARGUMENT_KEYS, NAME_KEYS } from '../../../../validation/leaks/readers/envelope.ts';
import { readJson } from '../../../../validation/literals/read.ts';
import { declares } from '../declared.ts';
import { resolveTool, theOnly } from '../resolve-tool.ts';
import type { TextStep } from '../step.ts';
import { decoded } from './double-encoding.ts';

const WRAPPER_KEYS = [...ARGUMENT_KEYS, 'function', 'kwargs', 'properties', 'result'];
const MAX_LAYERS = 4;

/** Whether the member only labels the call, with the tool's name or a `type`, and is not an argument. */
function isLabel({ key, value }: Member, tool: Tool): boolean {
  const text = value.kind === 'string' ? (value.parse() as string) : '';
  const says =
    key === 'type' ? ['function', 'object'].includes(text) : NAME_KEYS.includes(key) && resolveTool([tool], text);
  return Boolean(says) && !declares(tool, key);
}

function unwrapped(text: string, tool: Tool, layers: number): string | undefined {
  const wrapper = theOnly(
    readJson(text)
      ?.members()
      .filter((member) => !isLabel(member, tool)) ?? [],
  );
  if (!wrapper || ![...WRAPPER_KEYS, tool.name].includes(wrapper.key) || declares(tool, wrapper.key)) return undefined;
  const inside = decoded(wrapper.value.text);
  if (readJson(inside)?.kind !== 'object') return undefined;
  return (layers > 1 && unwrapped(inside, tool, layers - 1)) || inside;
}

/**
 * Unwraps `{"arguments": {...}}` and the like, with or without the tool's name, unless the tool has such an argument.
 */
export const wrapperObject: TextStep = {
  name: 'wrapper_object',
  apply: (text, tool) => unwrapped(text, tool, MAX_LAYERS),
};
