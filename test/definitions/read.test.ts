import { expect, test } from 'vitest';
import { readDefinitions, toolsFrom } from '../../src/config/tool-files.ts';
import { fileWith, folderWith } from './support.ts';

const schema = { type: 'object', properties: { tools: { type: 'string' } } };
const chat = { type: 'function', function: { name: 'a', parameters: schema } };
const mcp = { name: 'a', inputSchema: schema, outputSchema: { type: 'object' } };

test.each([
  ['one tool', chat],
  ['a list', [mcp]],
  ['a Chat request', { model: 'm', messages: [], tools: [chat] }],
  ['a legacy request', { model: 'm', messages: [], functions: [chat.function] }],
  ['a Messages request', { model: 'm', messages: [], tools: [{ name: 'a', input_schema: schema }] }],
  ["an MCP server's answer", { jsonrpc: '2.0', id: 1, result: { tools: [mcp] } }],
  ['a line of a batch', { custom_id: '1', body: { tools: [chat] } }],
  [
    'requests, some without tools',
    [
      { model: 'm', input: 'Hi' },
      { name: 'case', tools: [chat] },
    ],
  ],
])('finds the tool in %s', (_, value) => {
  expect(toolsFrom(value)).toEqual([{ kind: 'function', name: 'a', schema }]);
});

test('places each definition of a folder', async () => {
  const folder = folderWith({
    'a.json': [chat],
    'b.yaml': '\nname: b\ndescription: B.\nstrict: true\nparameters: {}',
  });
  const definitions = await readDefinitions(folder);
  expect(definitions).toMatchObject([
    { name: 'a', pointer: '/0/function', schemaPointer: '/0/function/parameters', strict: false },
    { name: 'b', description: 'B.', strict: true },
  ]);
  expect(definitions.map(({ record, schemaPointer }) => record.lineOf(schemaPointer))).toEqual([6, 5]);
});

test.each([
  ['nothing', '', 'holds no tool definitions'],
  ['an empty list', [], 'holds no tool definitions'],
  ['a request without tools', { model: 'm', messages: [] }, 'holds no tool definitions'],
  ['a manifest', { name: 'app', type: 'module' }, "only what reads as a provider's built-in tools"],
  ['a bare schema', schema, ':1: this is a bare schema'],
  ['tools keyed by name', { tools: { a: { parameters: schema } } }, ':2: expected a tool definition'],
  ['an entry without a name', [{ name: 'a' }, { parameters: schema }], ':5: expected a tool definition'],
  ['a nameless member of a namespace', { type: 'namespace', name: 'n', tools: [{}] }, 'expected a tool definition'],
  ['a misspelt key', { name: 'a', paramters: schema }, ':3: the schema of a would go unread'],
  ['properties beside the name', { name: 'a', properties: {} }, ':3: the schema of a would go unread'],
  ['a schema with a name', [mcp, { name: 'b', ...schema }], 'the schema of b would go unread'],
  [
    'a schema outside "function"',
    { function: { name: 'a' }, parameters: schema },
    ':5: the schema of a would go unread',
  ],
])('refuses a file with %s, which would pin less than it seems to', async (_, content, cause) => {
  await expect(readDefinitions(fileWith('tools.json', content))).rejects.toThrow(cause);
});

test('refuses an empty file beside good ones', async () => {
  await expect(readDefinitions(folderWith({ 'a.json': chat, 'b.yaml': '# later' }))).rejects.toThrow('b.yaml holds no');
});
