// What `callsieve schema` gives for a JavaScript framework's file is compared with what that framework really sends.
import { readFileSync } from 'node:fs';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { ChatOpenAI } from '@langchain/openai';
import { OpenAIChatCompletionsModel, Runner, setTracingDisabled } from '@openai/agents';
import { generateText } from 'ai';
import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { generateTools } from '../../src/tooling/generate/generate.ts';
import { definitionsOf } from '../../src/tooling/generate/output.ts';
import { startUpstream } from '../support/upstream.ts';
import * as aiSdk from './sources/frameworks/ai-sdk.ts';
import * as jsonTools from './sources/frameworks/json-tools.ts';
import * as langChain from './sources/frameworks/langchain.ts';
import * as openAiAgents from './sources/frameworks/openai-agents.ts';
import { callsieve, fileWith, helperNote, namesOf, projectWith, SOURCES, schemaOf, sortedByName } from './support.ts';

setTracingDisabled(true);

const openAi = (baseURL: string) => new OpenAI({ baseURL, apiKey: 'none' });

test.for([
  {
    file: 'ai-sdk.ts',
    names: ['get_weather', 'note_save'],
    helpers: ['formatCity', 'weatherInput'],
    send: (baseURL: string) =>
      generateText({ model: createOpenAICompatible({ name: 'a', baseURL })('m'), tools: aiSdk.tools, prompt: 'Hi' }),
  },
  {
    file: 'langchain.ts',
    names: ['echo', 'get_weather', 'note_save', 'search'],
    helpers: ['formatCity'],
    send: (baseURL: string) =>
      new ChatOpenAI({ model: 'm', apiKey: 'none', configuration: { baseURL } })
        .bindTools([...langChain.tools, new langChain.Search()])
        .invoke('Hi'),
  },
  {
    file: 'openai-agents.ts',
    names: ['get_weather', 'transfer_to_Billing', 'translate'],
    helpers: ['formatCity'],
    send(baseURL: string) {
      const model = new OpenAIChatCompletionsModel(openAi(baseURL), 'm');
      return new Runner({ modelProvider: { getModel: () => model }, tracingDisabled: true }).run(
        openAiAgents.agent,
        'Hi',
      );
    },
  },
  {
    file: 'json-tools.ts',
    names: ['get_weather'],
    helpers: ['formatCity'],
    send: (baseURL: string) =>
      openAi(baseURL).chat.completions.create({
        model: 'm',
        messages: [{ role: 'user', content: 'Hi' }],
        tools: jsonTools.tools,
      }),
  },
])('$file gives the tools that its framework sends', async ({ file, names, helpers, send }) => {
  const upstream = await startUpstream({ text: 'Done.' });
  await send(upstream.url);
  const { tools, notes } = await schemaOf(`${SOURCES}/frameworks/${file}`);
  expect(namesOf(sortedByName(tools))).toEqual(names);
  expect(sortedByName(tools)).toEqual(sortedByName(upstream.requests[0]?.body.tools));
  expect(notes).toEqual(helpers.map(helperNote));
});

const AI_TOOL = "tool({ description: 'Does it.', inputSchema: z.object({ n: z.number() }) })";

test.for([
  {
    what: 'an AI SDK agent, and a tool that no record names',
    code: `import { tool, ToolLoopAgent } from 'ai';
      export const aliased = ${AI_TOOL}, alone = ${AI_TOOL};
      const search = { type: 'provider', id: 'a.search', args: {} };
      export default new ToolLoopAgent({ model: 'm', tools: { first: aliased, second: aliased, search } });`,
    names: ['first', 'second', 'alone'],
    skipped: ['search'],
  },
  {
    what: 'a LangChain agent and a model with bound tools',
    code: `import { createAgent, tool } from 'langchain';
      import { ChatOpenAI } from '@langchain/openai';
      const make = (name) => tool(() => '', { name, description: 'Does it.', schema: z.object({}) });
      const model = new ChatOpenAI({ apiKey: 'none' });
      export const agent = createAgent({ model, tools: [make('held')], responseFormat: z.object({}) }), bound = model.bindTools([make('bound')]);`,
    names: ['held', 'bound'],
    skipped: ['responseFormat'],
  },
  {
    what: 'an MCP server that is already connected',
    code: `import { McpServer } from '@modelcontextprotocol/server';
      import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
      export const input = z.object({ sku: z.string() });
      export const server = new McpServer({ name: 'a', version: '1' });
      server.registerTool('stock_check', { inputSchema: input }, () => ({ content: [] }));
      await server.connect(new StdioServerTransport());`,
    names: ['stock_check'],
    skipped: ['input'],
  },
  {
    what: 'JSON definitions in records and maps',
    code: `const parameters = { type: 'object' };
      export const byName = { keyed: { description: 'Does it.', parameters } };
      export const format = { name: 'answer', schema: parameters };
      export const map = new Map([['a', { name: 'mapped', input_schema: parameters }]]);
      export const odd = { description: 'Does it.', inputSchema: { n: z.number() } };
      export const config = { groups: { deep: { inputSchema: z.object({}) } } };`,
    names: ['keyed', 'mapped'],
    skipped: ['odd', 'deep'],
  },
])('reads $what', async ({ code, names, skipped }) => {
  const folder = projectWith({ 'tools.mjs': `import { z } from 'zod';\n${code}` });
  const { tools, notes } = await schemaOf(`${folder}/tools.mjs`);
  expect(namesOf(tools)).toEqual(names);
  expect(notes.map((note) => /^left out (\w+):/.exec(note)?.[1])).toEqual(skipped);
});

test('gives a tool once when CommonJS files re-export it', async () => {
  const folder = projectWith({
    'a.cjs': `const { tool } = require('ai'), { z } = require('zod'), findTool = ${AI_TOOL};
      module.exports = { findTool, tools: { find: findTool } };`,
    'b.cjs': "module.exports = require('./a.cjs').tools;",
  });
  expect(namesOf((await schemaOf(`${folder}/a.cjs`, `${folder}/b.cjs`)).tools)).toEqual(['find']);
});

test('reads TypeScript in a CommonJS project, where a loose type hides the tools', async () => {
  const code = "export const schema = 1, myTools: object[] = [{ name: 'find', parameters: { type: 'object' } }];";
  const { tools } = await generateTools([fileWith('tools.ts', code)], {});
  expect(tools).toEqual([{ name: 'find', schema: { type: 'object' } }]);
});

test('keeps a namespace, which only Responses can hold', async () => {
  const folder = projectWith({
    'tools.mjs': `import { Agent, tool, toolNamespace, webSearchTool } from '@openai/agents';
      import { z } from 'zod';
      const make = (name, isEnabled) => tool({ name, isEnabled, description: 'Does it.', parameters: z.object({}), execute() {} });
      const crm = toolNamespace({ name: 'crm', description: 'Customers.', tools: [make('find'), make('add')] });
      export const agent = new Agent({ name: 'a', tools: [...crm, make('find'), make('wipe', false), webSearchTool()] });`,
  });
  const { tools, notes } = await schemaOf(`${folder}/tools.mjs`, '--format', 'responses');
  expect(tools).toMatchObject([
    { type: 'namespace', name: 'crm', description: 'Customers.', tools: [{ name: 'find' }, { name: 'add' }] },
    { type: 'function', name: 'find', strict: true },
  ]);
  expect(notes).toEqual([expect.stringContaining('left out web_search'), 'left out wipe: it is disabled']);
  expect(() => definitionsOf([{ name: 'find', schema: {}, namespace: { name: 'crm' } }], 'chat')).toThrow(
    'needs --format responses',
  );
});

test('does not take the function that builds a server for a tool', async () => {
  const file = fileWith('server.ts', readFileSync(`${SOURCES}/mcp-server.ts`));
  await expect(generateTools([file], {})).rejects.toThrow('it exports none of them');
});

test('refuses an AI SDK tool that has no name', async () => {
  const code = `import { tool } from 'ai'; import { z } from 'zod'; export const tools = [${AI_TOOL}];`;
  const result = await callsieve(['schema', 'tools.mjs'], { cwd: projectWith({ 'tools.mjs': code }) });
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('names a tool by its key') });
});
