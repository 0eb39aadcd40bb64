import type { Json } from '../../util/json/json.ts';
import type { Fields } from '../../util/json/value.ts';
import type { StructuredOutput } from '../protocol.ts';
import { readToolChoice } from './request-tools.ts';

/** OpenAI's protocols require a schema to have a name. */
export const SCHEMA_NAME = 'tool_call';

/** The edits that every protocol with `temperature` and `tool_choice` needs beside its own field for the schema. */
export function sharedEdits(body: Json, { greedy }: StructuredOutput): Fields {
  const isForced = readToolChoice(body.get('tool_choice')?.parse(), [], true).mode === 'required';
  return {
    ...(isForced && { tool_choice: undefined }),
    // Anthropic refuses `temperature` and `top_p` together.
    ...(greedy && { temperature: 0, top_p: undefined }),
  };
}
