// Gemini's and Bedrock's shapes, and the files that people mistake for definitions.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDefinitions, toolsFrom } from '../../src/config/tool-files.ts';
import { fromGeminiSchema } from '../../src/core/gemini-schema.ts';
import { createChecker } from '../../src/library/checker.ts';
import { savedCallsIn } from '../../src/tooling/check/saved-calls.ts';
import { lintDefinitions } from '../../src/tooling/lint/lint-definitions.ts';
import { readJsonRecords } from '../../src/util/files/json-records.ts';
import { startProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';
import { callsieve, fileWith } from './support.ts';

const schema = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
const gemini = { name: 'a', parameters: { ...schema, type: 'OBJECT', properties: { n: { type: 'INTEGER' } } } };
const bedrock = { toolSpec: { name: 'a', inputSchema: { json: schema } } };
const geminiTools = [{ functionDeclarations: [gemini] }];

test.each([
  ["Gemini's tool", geminiTools[0]],
  ["Gemini's request", { contents: [], tools: geminiTools, toolConfig: { functionCallingConfig: { mode: 'ANY' } } }],
  ["the arguments of Gemini's SDK", { model: 'm', contents: 'Hi', config: { tools: geminiTools } }],
  [
    "a dump by Gemini's Python SDK",
    { google_search: null, function_declarations: [{ name: 'a', parameters: null, parameters_json_schema: schema }] },
  ],
  ['a bare declaration', { name: 'a', parametersJsonSchema: schema, responseJsonSchema: { type: 'object' } }],
  ["Gemini's batch", [{ request: { contents: [] } }, { request: { contents: [], tools: geminiTools } }]],
  ["Bedrock's list", [bedrock, { cachePoint: { type: 'default' } }]],
  ["Bedrock's request", { messages: [], toolConfig: { tools: [bedrock], toolChoice: { auto: {} } } }],
  ["Bedrock's bare spec", bedrock.toolSpec],
])('finds the tool in %s', (_, value) => {
  expect(toolsFrom(value)).toEqual([{ kind: 'function', name: 'a', schema }]);
});

test('reads their built-in tools as such', () => {
  expect(toolsFrom([{ googleSearch: {} }, { systemTool: { name: 'nova_grounding' } }])).toEqual([
    { kind: 'builtin', name: 'googleSearch' },
    { kind: 'builtin', name: 'nova_grounding' },
  ]);
});

test("enforces what Gemini's own keywords mean", () => {
  const properties = {
    floor: { type: 'INTEGER', format: 'enum', enum: ['1', '2'], minimum: null },
    max_items: { type: 'ARRAY', items: { ref: '#/defs/Tag' }, max_items: '1', nullable: true },
  };
  const parameters = { type: 'OBJECT', properties, defs: { Tag: { type: 'STRING', minLength: '2' } } };
  const checker = createChecker({ functionDeclarations: [{ name: 'a', parameters }] });
  const calls = [
    { floor: 2, max_items: ['ab'] },
    { max_items: null },
    { floor: 3 },
    { max_items: ['a'] },
    { max_items: ['ab', 'cd'] },
  ];
  const verdicts = calls.map((args) => checker.check({ name: 'a', arguments: args }).valid);
  expect(verdicts).toEqual([true, true, false, false, false]);
});

test('converting a Gemini schema never throws, and doing it again changes nothing', () => {
  const key = fc.constantFrom('type', 'enum', 'items', 'any_of', 'properties', 'defs', 'ref', 'min_items', '__proto__');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('INTEGER', '7', '#/defs/a', null, 1, { toString: 1 }),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value')),
    ),
  }));
  fc.assert(
    fc.property(value, (any) => {
      const once = fromGeminiSchema(any);
      expect(JSON.stringify(fromGeminiSchema(once))).toBe(JSON.stringify(once));
    }),
  );
});

test.each([
  ['functionDeclarations:\n- name: a\n  description: A.\n  parameters:\n    type: OBJECT\n    required: [b]', 6],
  ['toolSpec:\n  name: a\n  description: A.\n  inputSchema:\n    json:\n      type: object\n      required: [b]', 7],
])('lint gives the line of a mistake, and no advice on their own spelling (%#)', async (text, line) => {
  const problems = lintDefinitions(await readDefinitions(fileWith('tools.yaml', text)), false);
  expect(problems).toMatchObject([{ rule: 'required_not_property', line }]);
});

test.each([
  ['Gemini', geminiTools],
  ['Bedrock', [bedrock]],
])('a file of %s tools can be pinned', async (_, content) => {
  const upstream = await startUpstream({ calls: [{ name: 'a', arguments: {} }] });
  const proxy = await startProxy({ upstream: upstream.url, pinnedTools: fileWith('tools.json', content), retries: 0 });
  const tools = [{ type: 'function', function: { name: 'a', parameters: { type: 'object' } } }];
  const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content: 'Hi' }], tools });
  const response = await fetch(`${proxy.url}/v1/chat/completions`, { method: 'POST', body });
  expect(await response.json()).toMatchObject({ error: { faults: [{ tool: 'a', path: '/n' }] } });
});

const geminiTurn = { role: 'model', parts: [{ text: 'Hi' }, { functionCall: { name: 'a', args: { n: 1 } } }] };
const bedrockTurn = { role: 'assistant', content: [{ toolUse: { toolUseId: '1', name: 'a', input: { n: 1 } } }] };

test.each([
  ["Gemini's reply", { candidates: [{ content: geminiTurn }, { finishReason: 'SAFETY' }] }, {}],
  ["a turn from Gemini's Python SDK", { role: 'model', parts: [{ function_call: { name: 'a', args: { n: 1 } } }] }, {}],
  [
    "Gemini's request",
    { contents: [{ parts: [{ text: 'Hi' }] }, geminiTurn], tools: geminiTools },
    { tools: [{ schema }] },
  ],
  ["Bedrock's cut reply", { output: { message: bedrockTurn }, stopReason: 'max_tokens' }, { isCut: true }],
  ["Bedrock's request", { messages: [bedrockTurn], toolConfig: { tools: [bedrock] } }, { tools: [{ schema }] }],
])('check finds the call in %s', (_, value, more) => {
  const calls = readJsonRecords('calls.json', JSON.stringify(value)).flatMap(savedCallsIn);
  expect(calls).toMatchObject([{ call: { name: 'a', arguments: '{"n":1}' }, isCut: false, ...more }]);
});

test.each([
  ['api.json', { openapi: '3.1.0', info: {}, paths: {} }, 'api.json:1: this is an OpenAPI spec'],
  ['api.yaml', 'swagger: 2.0\npaths: {}', 'api.yaml:1: this is an OpenAPI spec'],
  ['tools.json', '\ufeff\r\n  ```json\r\n[]\r\n```', 'tools.json:2: this is a Markdown code fence'],
  ['tools.yaml', 'Here they are:\n\n~~~yaml\nname: a\n~~~', 'tools.yaml:3: this is a Markdown code fence'],
  ['tools.json', { functionDeclarations: [{ parameters: schema }] }, 'tools.json:3: expected a tool definition'],
  ['tools.json', { toolSpec: { name: 'a', json: schema } }, 'tools.json:4: the schema of a would go unread'],
])('says what is wrong with %s (%#)', async (name, content, cause) => {
  await expect(readDefinitions(fileWith(name, content))).rejects.toThrow(cause);
});

test('a fence inside a description is text', async () => {
  const file = fileWith('tools.yaml', 'name: a\ndescription: |\n  ```sql\n  SELECT 1\n  ```\n');
  expect(await readDefinitions(file)).toMatchObject([{ description: '```sql\nSELECT 1\n```\n' }]);
});

test('lint exits 2 on a fence in standard input', async () => {
  const result = await callsieve(['lint', '-'], { input: '```\n{"name": "a"}\n```' });
  expect(result).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('<stdin>:1: this is a Markdown code fence'),
  });
});
