// An MCP server whose one tool checks nothing. It adds each call to the file that its argument names.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const inputSchema = { type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] };

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'shop', version: '1' },
  }),
  'tools/list': () => ({ tools: [{ name: 'order', description: 'Orders boxes.', inputSchema }] }),
  'tools/call'(params) {
    appendFileSync(process.argv[2], `${JSON.stringify(params.arguments)}\n`);
    return { content: [{ type: 'text', text: 'Ordered.' }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = METHODS[method]?.(params);
  const answer = result ? { result } : { error: { code: -32601, message: 'No such method.' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
