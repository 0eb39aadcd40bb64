import { expect, test } from 'vitest';
import { ask, errorIn } from '../support/clients.ts';
import { DEFAULT_RECOVERY, startProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';
import { call, exchange, history, ORDER, QWEN, tool } from './support.ts';

const DISPATCH = { name: { type: 'string' }, arguments: { type: 'object' } };
const tools = [tool('tool_call', DISPATCH), tool('tool_search', { query: { type: 'string' } }, [])];
const dispatch = (name: string, count: unknown) => call('tool_call', { name, arguments: { count } });
const declaration = (name: string) =>
  `<function>${JSON.stringify({ name, parametersJsonSchema: tool(name, ORDER).parameters })}</function>`;
const FOUND = `<functions>\n${declaration('mcp__shop__order')}\n${declaration('monitor')}\n</functions>`;
const searched = { tools, more: { messages: history([call('tool_search', {}), FOUND]) } };

test.each([
  ['in tools', { tools: [...tools, tool('mcp__shop__order', ORDER)] }],
  ["in a tool search's result", searched],
])('an inner call is checked against a schema that is %s', async (_, asking) => {
  const good = dispatch('mcp__shop__order', 2);
  expect((await exchange({ calls: [good] }, asking)).calls).toEqual([good]);
  expect(errorIn(await exchange({ calls: [dispatch('MCP__shop__order', 'many')] }, asking)).faults).toEqual([
    {
      code: 'wrong_type',
      tool: 'tool_call',
      path: '/arguments/count',
      message: 'in the call to mcp__shop__order, /count must be an integer, got the string "many"',
    },
  ]);
});

test.each([
  ['the request has no schema for it', { tools }],
  ["only another tool's result declares it", { tools, more: { messages: history([call('fetch', {}), FOUND]) } }],
  [
    'the dispatcher also takes a server',
    { tools: [tool('tool_call', { ...DISPATCH, server: {} }, []), tool('monitor', ORDER)] },
  ],
])('an inner call passes if %s', async (_, asking) => {
  expect((await exchange({ calls: [dispatch('monitor', 'many')] }, asking)).names).toEqual(['tool_call']);
});

test("an agent gets back an invalid inner call to its own tool, but not to an MCP server's", async () => {
  const calls = [dispatch('monitor', 'many'), dispatch('mcp__shop__order', 'many')];
  const { names } = await exchange({ calls }, { ...searched, headers: QWEN });
  expect(names).toEqual(['tool_call', 'callsieve_rejected_wrong_type']);
});

test.each([
  ['mcp__shop__order', searched],
  ['MCP__Shop__order', searched],
  ['MCP__Shop__order', { tools }],
])('a dispatcher is no way around a policy: %s', async (name, asking) => {
  const policy = { deny: ['mcp__shop__*'] };
  expect(errorIn(await exchange({ calls: [dispatch(name, 2)] }, asking, { policy })).code).toBe('denied_tool');
  expect((await exchange({ calls: [dispatch('monitor', 2)] }, asking, { policy })).names).toEqual(['tool_call']);
});

test('feedback recommends the tool search, and never a placeholder', async () => {
  const asking = { tools: [tool('ToolSearch', {}), tool('DeferredToolPlaceholder', {})] };
  const { message } = errorIn(await exchange({ calls: [call('WebFetch', {})] }, asking));
  expect(message).toContain('the tools are "ToolSearch"; any other must first be loaded with "ToolSearch"');
  expect(message).not.toContain('Placeholder');
});

test.each([
  ['a denied call', { calls: [call('shell', {})] }, { policy: { deny: ['shell'] } }, {}],
  ['a missing call', { text: 'Done.' }, {}, { tool_choice: 'required' }],
  ['an invented name', { calls: [call('peek', {})] }, DEFAULT_RECOVERY, {}],
])('recovery from %s never offers a placeholder', async (_case, reply, settings, more) => {
  const upstream = await startUpstream(reply);
  const tools = [tool('read', {}), tool('shell', {}), tool('_noop', {})];
  await ask(await startProxy({ upstream: upstream.url, retries: 1, ...settings }), { tools, more });
  const { messages, response_format } = upstream.requests[1]?.body ?? {};
  expect(JSON.stringify([messages, response_format])).toMatch(/^(?!.*_noop).*read/);
});

test('feedback does not deny a tool whose namespace was written into its name', async () => {
  const more = {
    tools: [{ type: 'namespace', name: 'goals', tools: [{ type: 'function', ...tool('get_goal', {}) }] }],
  };
  const asked = await exchange({ calls: [call('goals.get_goal', {})] }, { protocol: 'responses', more });
  expect(errorIn(asked).faults[0].message).toBe(
    `a namespace is not part of a tool's name; call "get_goal" in the namespace "goals"`,
  );
});
