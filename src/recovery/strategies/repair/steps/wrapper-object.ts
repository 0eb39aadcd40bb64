import type { Tool } from '../../../../core/tool.ts';
import type { Json, Member } from '../../../../util/json/json.ts';
import { foldName } from '../../../../util/text/similarity.ts';
import { ARGUMENT_KEYS, NAME_KEYS } from '../../../../validation/leaks/readers/envelope.ts';
import { readJson } from '../../../../validation/literals/read.ts';
import { declares, propertiesOf } from '../declared.ts';
import { resolveTool, theOnly } from '../resolve-tool.ts';
import type { TextStep } from '../step.ts';
import { decoded } from './double-encoding.ts';

const WRAPPER_KEYS = [...ARGUMENT_KEYS, 'function', 'kwargs', 'properties', 'result'];
const MAX_LAYERS = 8;

/** Whether the member only labels the call, with the tool's name or a `type`, and is not an argument. */
function isLabel({ key, value }: Member, tool: Tool): boolean {
  const text = value.kind === 'string' ? (value.parse() as string) : '';
  const says =
    key === 'type' ? ['function', 'object'].includes(text) : NAME_KEYS.includes(key) && resolveTool([tool], text);
  return Boolean(says) && !declares(tool, key);
}

/** Whether `key` is one of the tool's arguments, perhaps in another case or style. */
const meansArgument = (tool: Tool, key: string): boolean =>
  declares(tool, key) || Object.keys(propertiesOf(tool)).some((name) => foldName(name) === foldName(key));

function holdsOnlyArguments(object: Json, tool: Tool): boolean {
  const members = object.members();
  return members.length > 0 && members.every(({ key }) => meansArgument(tool, key));
}

function unwrapped(text: string, tool: Tool, layers: number): string | undefined {
  const wrapper = theOnly(
    readJson(text)
      ?.members()
      .filter((member) => !isLabel(member, tool)) ?? [],
  );
  if (!wrapper || meansArgument(tool, wrapper.key)) return undefined;
  const inside = readJson(decoded(wrapper.value.text));
  if (inside?.kind !== 'object') return undefined;
  const deeper = layers > 1 ? unwrapped(inside.text, tool, layers - 1) : undefined;
  // Any other key may be an invented argument, so what it holds has to show that it is only a wrapper.
  const isWrapper = [...WRAPPER_KEYS, tool.name].includes(wrapper.key) || holdsOnlyArguments(inside, tool);
  return deeper ?? (isWrapper ? inside.text : undefined);
}

/**
 * Unwraps arguments that are all under one key that the tool does not declare, such as `{"arguments": {...}}` or
 * `{"object": {...}}`, with or without the tool's name beside it.
 */
export const wrapperObject: TextStep = {
  name: 'wrapper_object',
  apply: (text, tool) => unwrapped(text, tool, MAX_LAYERS),
};
