import { expect, test } from 'vitest';
import { readTools } from '../../src/core/tool-definition.ts';

const schema = { type: 'object' };
const withSchema = { kind: 'function', name: 'a', schema };

test.each([
  ['a Chat function', { type: 'function', function: { name: 'a', parameters: schema } }, withSchema],
  ['a Chat function without its type', { function: { name: 'a', parameters: schema } }, withSchema],
  ['a Chat custom tool', { type: 'custom', custom: { name: 'a' } }, { kind: 'freeform', name: 'a' }],
  ['a legacy function', { name: 'a', parameters: schema }, withSchema],
  ['a legacy function without parameters', { name: 'a' }, { kind: 'function', name: 'a' }],
  ['a Responses function', { type: 'function', name: 'a', parameters: schema }, withSchema],
  ['null parameters', { type: 'function', name: 'a', parameters: null }, { kind: 'function', name: 'a' }],
  ['a Responses custom tool', { type: 'custom', name: 'a' }, { kind: 'freeform', name: 'a' }],
  ['an Anthropic tool', { name: 'a', input_schema: schema }, withSchema],
  ['an Anthropic tool of type null', { type: null, name: 'a', input_schema: schema }, withSchema],
  ['an Anthropic tool of type custom', { type: 'custom', name: 'a', input_schema: schema }, withSchema],
  [
    'an Anthropic tool with a field named custom',
    { name: 'a', input_schema: schema, custom: { on: true } },
    withSchema,
  ],
  ['a Chat function of a misspelt type', { type: 'Function', function: { name: 'a', parameters: schema } }, withSchema],
  ['an MCP tool', { name: 'a', inputSchema: schema }, withSchema],
  ['a named built-in', { type: 'bash_20250124', name: 'bash' }, { kind: 'builtin', name: 'bash' }],
  ['a nameless built-in', { type: 'web_search' }, { kind: 'builtin', name: 'web_search' }],
  ['an unknown type with a schema', { type: 'novel', name: 'a', parameters: schema }, withSchema],
])('reads %s', (_, definition, tool) => {
  expect(readTools([definition])).toStrictEqual([tool]);
});

test('gives the members of a namespace its name', () => {
  const tools = [{ type: 'function', name: 'a', parameters: schema }, 7, { type: 'custom', name: 'b' }];
  expect(readTools([{ type: 'namespace', name: 'crm', tools }])).toEqual([
    { ...withSchema, namespace: 'crm' },
    { kind: 'freeform', name: 'b', namespace: 'crm' },
  ]);
});

test('leaves out what is no tool', () => {
  const entries = [null, 'a', [], {}, { name: 1 }, { type: 'function' }, { type: 'function', function: {} }];
  expect(readTools([...entries, { type: 'namespace', name: 'crm' }])).toEqual([]);
});
