import type { Json } from '../../util/json/json.ts';
import { appended, textIn } from '../common/history.ts';
import { type PartsWire, writeParts } from '../common/parts.ts';
import { textOf } from '../common/reading.ts';
import { sharedEdits } from '../common/structured-output.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { Replay, StructuredOutput } from '../protocol.ts';
import { blockKind, writeBlock } from './block.ts';
import type { HistoryMessage, TextBlock, ToolResultBlock } from './wire-types.ts';

export function retry(body: Json, { reply, choice, feedback }: Replay<PartsWire>): Json {
  // Anthropic refuses a blank text block.
  const content = writeParts(reply.wire.parts, choice, writeBlock).filter(
    ({ type, text }) => type !== 'text' || /\S/.test(textOf(text)),
  );
  const answers = feedback.map((text, index): ToolResultBlock | TextBlock => {
    const call = choice.calls[index];
    return call ? { type: 'tool_result', tool_use_id: call.id, is_error: true, content: text } : { type: 'text', text };
  });
  const attempt: Unchecked<HistoryMessage>[] = [
    { role: 'assistant', content },
    { role: 'user', content: answers },
  ];
  return body.with({ messages: appended(body.get('messages'), attempt) });
}

/** Anthropic refuses a format beside the start of an answer, which the grammar would not describe anyway. */
function withoutPrefill(history: Json | undefined): unknown {
  const messages = history?.items() ?? [];
  const last = messages.at(-1);
  const isText = (block: Json) => textIn(block, 'type') === 'text';
  const isPrefill = last && textIn(last, 'role') === 'assistant' && last.get('content')?.items().every(isText);
  return isPrefill ? messages.slice(0, -1) : history;
}

export function withStructuredOutput(body: Json, output: StructuredOutput): Json {
  const format = { type: 'json_schema', schema: output.schema };
  const config = body.get('output_config');
  return body.with({
    ...sharedEdits(body, output),
    messages: withoutPrefill(body.get('messages')),
    output_format: undefined,
    output_config: config?.kind === 'object' ? config.with({ format }) : { format },
  });
}

const isThinking = (block: Json) => blockKind({ type: textIn(block, 'type') }) === 'reasoning';

export function forOtherServer(body: Json): Json | undefined {
  if (body.get('thread')?.parse()) return undefined;
  const history = body.get('messages')?.items() ?? [];
  if (!history.some((message) => message.get('content')?.items().some(isThinking))) return body;
  const messages = history.flatMap((message) => {
    const blocks = message.get('content')?.items() ?? [];
    const content = blocks.filter((block) => !isThinking(block));
    if (content.length === blocks.length) return message;
    return content.length > 0 ? message.with({ content }) : [];
  });
  // With thinking turned on, Anthropic refuses a turn of calls that does not begin with a thinking block.
  return body.with({ messages, thinking: undefined });
}
