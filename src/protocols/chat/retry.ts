import type { Json } from '../../util/json/json.ts';
import { appended } from '../common/history.ts';
import type { Replay } from '../protocol.ts';
import { writeCalls } from './call.ts';
import { reasoningFields } from './reasoning.ts';
import type { ChatWire } from './reply.ts';
import type { AssistantMessage, Message } from './wire-types.ts';

export function retry(body: Json, { reply, position, choice, feedback }: Replay<ChatWire>): Json {
  const { message = {}, isLegacy = false } = reply.wire.choices[position] ?? {};
  const attempt: AssistantMessage = {
    role: 'assistant',
    // Some servers refuse an empty string beside calls.
    content: choice.text || null,
    ...reasoningFields(message),
    ...writeCalls(choice.calls, isLegacy),
  };
  const answers = feedback.map((content, index): Message => {
    const call = choice.calls[index];
    if (!call) return { role: 'user', content };
    return isLegacy ? { role: 'function', name: call.name, content } : { role: 'tool', tool_call_id: call.id, content };
  });
  return body.with({ messages: appended(body.get('messages'), [attempt, ...answers]) });
}
