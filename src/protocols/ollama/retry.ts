import { Json } from '../../util/json/json.ts';
import { appended } from '../common/history.ts';
import type { Replay, StructuredOutput } from '../protocol.ts';
import { writeCalls } from './call.ts';
import type { OllamaWire } from './reply.ts';
import type { Message, Options } from './wire-types.ts';

export function retry(body: Json, { choice, feedback }: Replay<OllamaWire>): Json {
  const attempt: Message = {
    role: 'assistant',
    content: choice.text,
    thinking: choice.reasoning || undefined,
    tool_calls: writeCalls(choice.calls),
  };
  const answers = feedback.map((content, index): Message => {
    const call = choice.calls[index];
    return call ? { role: 'tool', content, tool_name: call.name, tool_call_id: call.id } : { role: 'user', content };
  });
  return body.with({ messages: appended(body.get('messages'), [attempt, ...answers]) });
}

/** The client's other options stay, because Ollama loads the model again when one such as `num_ctx` changes. */
function withOptions(body: Json, changes: Pick<Options, 'temperature'>): Json {
  const options = body.get('options');
  return options?.kind === 'object' ? options.with(changes) : Json.of(changes);
}

export const withStructuredOutput = (body: Json, { schema, greedy }: StructuredOutput): Json =>
  body.with({ format: schema, ...(greedy && { options: withOptions(body, { temperature: 0 }) }) });
