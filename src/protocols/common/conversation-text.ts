import { stringifyExact } from '../../util/json/exact.ts';
import type { Json } from '../../util/json/json.ts';
import { isObject } from '../../util/json/value.ts';

/** The keys under which the protocols keep words. Roles, ids, images and signatures are under other keys. */
const TEXT_KEYS = ['content', 'text', 'output', 'tool_calls', 'function', 'function_call', 'custom'];
/** The keys of a call's arguments, which are either text or an object. */
const ARGUMENT_KEYS = ['arguments', 'input'];

function* textsIn(value: unknown): Generator<string> {
  if (typeof value === 'string') yield value;
  else if (Array.isArray(value)) for (const item of value) yield* textsIn(item);
  else if (isObject(value)) {
    for (const key of TEXT_KEYS) yield* textsIn(value[key]);
    for (const key of ARGUMENT_KEYS) yield* textsIn(isObject(value[key]) ? stringifyExact(value[key]) : value[key]);
  }
}

/** All that the system prompt, the user, the model's earlier turns and the tools' results say, as one text. */
export const conversationText = (body: Json, fields: readonly string[]): string =>
  fields.flatMap((field) => [...textsIn(body.get(field)?.parse())]).join('\n');
