import { randomBytes } from 'node:crypto';
import { type BenchTool, edit, text, type Workload } from './workloads.ts';

interface Shapes {
  path: string;
  history: string;
  tool(tool: BenchTool): object;
  round(id: string, call: { name: string; arguments: string }, result: string): object[];
}

export const SHAPES: Record<NonNullable<Workload['protocol']>, Shapes> = {
  chat: {
    path: '/v1/chat/completions',
    history: 'messages',
    tool: (tool) => ({ type: 'function', function: tool }),
    round: (id, call, content) => [
      { role: 'assistant', tool_calls: [{ id, type: 'function', function: call }] },
      { role: 'tool', tool_call_id: id, content },
    ],
  },
  responses: {
    path: '/v1/responses',
    history: 'input',
    tool: (tool) => ({ type: 'function', ...tool }),
    round: (id, call, output) => [
      { type: 'function_call', call_id: id, ...call },
      { type: 'function_call_output', call_id: id, output },
    ],
  },
  messages: {
    path: '/v1/messages',
    history: 'messages',
    tool: ({ parameters, ...tool }) => ({ ...tool, input_schema: parameters }),
    round: (id, call, content) => [
      { role: 'assistant', content: [{ type: 'tool_use', id, name: call.name, input: JSON.parse(call.arguments) }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
    ],
  },
  ollama: {
    path: '/api/chat',
    history: 'messages',
    tool: (tool) => ({ type: 'function', function: tool }),
    round: (id, { name, arguments: text }, content) => [
      { role: 'assistant', tool_calls: [{ id, function: { name, arguments: JSON.parse(text) } }] },
      { role: 'tool', tool_name: name, content },
    ],
  },
};

/** Returns what makes the workload's next request. */
export function bodiesOf({
  protocol = 'chat',
  stream = false,
  tools,
  historyBytes = 0,
  imageBytes = 0,
  newSchemas,
}: Workload): () => Buffer {
  const shapes = SHAPES[protocol];
  const history: object[] = [{ role: 'user', content: text(60) }];
  if (imageBytes)
    history.push({
      role: 'user',
      content: [{ type: 'image_url', image_url: { url: randomBytes(imageBytes * 0.75).toString('base64') } }],
    });
  for (let size = 0; size < historyBytes; ) {
    const round = shapes.round(`call_${size}`, edit(3), text(2000));
    history.push(...round);
    size += Buffer.byteLength(JSON.stringify(round));
  }
  const bodyWith = (offered: BenchTool[]) =>
    Buffer.from(
      JSON.stringify({
        model: 'bench',
        store: false,
        stream,
        [shapes.history]: history,
        tools: offered.map(shapes.tool),
      }),
    );
  const same = bodyWith(tools);
  let serial = 0;
  if (!newSchemas) return () => same;
  return () =>
    bodyWith([
      { name: 'edit_1', parameters: { ...newSchemas[serial % newSchemas.length], maxProperties: 1000 + serial++ } },
    ]);
}
