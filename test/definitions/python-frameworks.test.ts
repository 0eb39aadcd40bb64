// What `callsieve schema` gives for a Python framework's file is compared with what that framework really sends.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { beforeEach, expect, test, vi } from 'vitest';
import { selectTools } from '../../src/tooling/generate/generate.ts';
import { SHAPES } from '../../src/tooling/generate/output.ts';
import { preferFrameworkTools } from '../../src/tooling/generate/prefer-framework-tools.ts';
import { candidatesFrom, type Extraction } from '../../src/tooling/generate/run-extractor.ts';
import { type Handler, type Seen, startUpstream } from '../support/upstream.ts';
import {
  type ChatTool,
  callsieve,
  fileWith,
  folderWith,
  helperNote,
  namesOf,
  needPydantic,
  needPython,
  PYTHON,
  SOURCES,
  schemaOf,
  sortedByName,
} from './support.ts';

const FRAMEWORKS = ['agents', 'fastmcp', 'langchain', 'langchain_openai', 'mcp', 'pydantic_ai', 'smolagents'];

beforeEach(() => {
  vi.stubEnv('OPENAI_AGENTS_DISABLE_TRACING', '1');
  vi.stubEnv('LANGSMITH_TRACING', 'false');
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  vi.stubEnv('HF_HUB_DISABLE_TELEMETRY', '1');
  vi.stubEnv('FASTMCP_CHECK_FOR_UPDATES', 'off');
  vi.stubEnv('OTEL_SDK_DISABLED', 'true');
});

/** Ends an agent's run, by its tool for the final answer if it has one. */
const finish: Handler = (response, render, { body }) => {
  const name = namesOf(body.tools).find((each) => each.startsWith('final_'));
  const args = name === 'final_result' ? { text: 'Done.' } : { answer: 'Done.' };
  const said = name ? { calls: [{ name, arguments: args }] } : { text: 'Done.' };
  response.writeHead(200, { 'content-type': 'application/json' }).end(render(said).join(''));
};

const FILES = [
  {
    file: 'langchain_tools.py',
    names: ['get_weather', 'order_cancel', 'search', 'sum'],
    notes: [
      expect.stringContaining("left out Report: the agent's response format"),
      ...['format_city', 'Query'].map(helperNote),
    ],
  },
  { file: 'mcp_server.py', names: ['stock_check'], notes: ['item', 'review'].map(helperNote) },
  { file: 'low_level_server.py', names: ['first', 'second'], notes: [] },
  { file: 'fastmcp_server.py', names: ['notes_save', 'ping'], notes: ['Note', 'limits'].map(helperNote) },
  {
    file: 'openai_agents.py',
    names: ['get_weather', 'order_cancel', 'transfer_to_billing'],
    notes: ['left out wipe: it is disabled', helperNote('format_city')],
  },
  {
    file: 'pydantic_agent.py',
    names: ['balance_get', 'final_result', 'notes_save', 'roll'],
    notes: [expect.stringContaining('left out wipe: its prepare function'), helperNote('Answer'), helperNote('greet')],
  },
  { file: 'smolagents_tools.py', names: ['final_answer', 'get_weather', 'search'], notes: [] },
];

async function runFrameworks(): Promise<{ requests: Seen[]; extractions: Record<string, Extraction> }> {
  const upstream = await startUpstream(finish);
  const args = ['-B', `${SOURCES}/frameworks/send_tools.py`, ...FILES.map(({ file }) => file)];
  const { stdout } = await promisify(execFile)(PYTHON, args, { env: { ...process.env, MODEL_URL: upstream.url } });
  return { requests: upstream.requests, extractions: JSON.parse(stdout) };
}
let run: ReturnType<typeof runFrameworks> | undefined;

// The first of these tests waits while Python imports every framework.
test.for(FILES)(
  '$file gives the tools that its framework sends',
  { timeout: 180_000 },
  async ({ file, names, notes }, context) => {
    needPython(context, ...FRAMEWORKS);
    run ??= runFrameworks();
    const { requests, extractions } = await run;
    // One request comes from each framework, and none from the extractor.
    expect(requests).toHaveLength(FILES.length);
    const sent = requests.find(({ text }) => text.includes(file))?.body.tools;

    const selected = selectTools(preferFrameworkTools(candidatesFrom(extractions[file] as Extraction, file)));
    const tools = sortedByName(selected.tools.map(SHAPES.chat) as ChatTool[]);
    expect(namesOf(tools)).toEqual(names);
    expect(tools).toEqual(sortedByName(sent));
    expect(selected.notes).toEqual(notes);
  },
);

test('reads re-exports, collections, toolkits and classes, and names what it cannot reach', async (context) => {
  needPython(context, 'langchain_core');
  const folder = folderWith({
    'shared.py': `from langchain_core.tools import tool
def make(name):
    return tool(name, description="Does it.")(lambda text: text)
imported = make("imported")`,
    'tools.py': `from langchain_core.tools import BaseTool, BaseToolkit, tool
from shared import imported, make
by_role = {"admin": [make("nested"), imported]}
class Kit(BaseToolkit):
    def get_tools(self): return [make("from_kit")]
class Lookup(BaseTool):
    name: str = "lookup"
    description: str = "Looks up."
    def _run(self, key: str): ...
class Sql(Lookup):
    database: str
class Count(Lookup):
    name: str = "count"
def build(database: str):
    @tool
    def query(sql: str): ...
    return query`,
  });
  const { tools, notes } = await schemaOf(`${folder}/tools.py`);
  expect(namesOf(tools)).toEqual(['imported', 'nested', 'from_kit', 'count']);
  expect(notes).toEqual([
    expect.stringContaining('left out Sql: the class needs arguments'),
    expect.stringContaining('left out query: it is defined inside build'),
    helperNote('build'),
  ]);
});

test("finds a server that the file does not name, and drops a plain function's context", async (context) => {
  needPython(context, 'mcp');
  const folder = folderWith({
    'app.py': 'from mcp.server.mcpserver import MCPServer\nserver = MCPServer("a")',
    'tools.py': 'import app\n@app.server.tool(name="renamed")\ndef find(text: str): ...',
    'plain.py': 'from mcp.server.mcpserver import Context\ndef find(ctx: Context | None, text: str): ...',
  });
  expect((await schemaOf(`${folder}/tools.py`, `${folder}/plain.py`)).tools).toMatchObject([
    { function: { name: 'renamed' } },
    { function: { name: 'find', parameters: { required: ['text'] } } },
  ]);
});

test('reads a list of JSON tools in place of the functions behind them', async (context) => {
  needPydantic(context);
  const file = fileWith(
    'tools.py',
    `def find(text: str): ...
def helper(text: str): ...
TOOLS = [{"name": "find", "input_schema": {"type": "object", "required": ["q"]}}, {"type": "web_search"}]`,
  );
  expect(await schemaOf(file)).toEqual({
    tools: [{ type: 'function', function: { name: 'find', parameters: { type: 'object', required: ['q'] } } }],
    notes: [expect.stringContaining('left out web_search: it is a built-in'), helperNote('helper')],
  });
  expect(namesOf((await schemaOf(file, '--only', 'find,helper')).tools)).toEqual(['find', 'helper']);
});

test.for([
  {
    what: 'only registers tools inside a function',
    code: 'def register(server: object):\n    @server.tool()\n    def find(text: str): ...',
    cause: 'left out find: it is defined inside register',
  },
  {
    what: 'has the tools of an unknown framework',
    code: `import sys, pathlib
sys.path.append(str(pathlib.Path(__file__).parent / "site-packages"))
from novel import FunctionTool
find = FunctionTool()
def helper(text: str): ...`,
    cause: "left out find: callsieve cannot read novel's FunctionTool",
  },
  {
    what: 'has a broken entry in its list',
    code: 'TOOLS = [{"name": "a", "parameters": {"type": "object"}}, {"name": "b", "paramters": {"type": "object"}}]',
    cause: 'the schema of b would go unread',
  },
])('refuses a file that $what', async ({ code, cause }, context) => {
  needPydantic(context);
  const cwd = folderWith({ 'tools.py': code, 'site-packages/novel.py': 'class FunctionTool:\n    name = "find"' });
  const result = await callsieve(['schema', 'tools.py'], { cwd });
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
});
