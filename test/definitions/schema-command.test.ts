import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readDefinitions, toolsFrom } from '../../src/config/tool-files.ts';
import { findOptional } from '../../src/tooling/generate/optional-dependency.ts';
import { planFiles } from '../../src/tooling/generate/output.ts';
import { createStockServer } from './sources/mcp-server.ts';
import { callsieve, fileWith, folderWith, MCP_COMMAND, needPydantic, SOURCES } from './support.ts';

async function generated(...args: string[]) {
  const { stdout, stderr, status } = await callsieve(['schema', '--format', 'mcp', ...args]);
  expect(status, stderr).toBe(0);
  return { tools: JSON.parse(stdout), stderr };
}

/** A module that has this project's Zod as `z`. */
const zodModule = (body: string, entry = 'index.cjs') =>
  `const { z } = require(${JSON.stringify(resolve('node_modules/zod', entry))});\nmodule.exports = ${body};`;

describe('Zod', () => {
  test('reads object schemas and tool objects, whatever the module prints or leaves open', async () => {
    const { tools, stderr } = await generated(`${SOURCES}/zod-schemas.ts`);
    expect(tools).toEqual([
      {
        name: 'stock_check',
        description: 'Says whether an item is in stock.',
        inputSchema: {
          type: 'object',
          properties: {
            sku: { type: 'string', pattern: '^[A-Z]-\\d+$', description: 'A stock code.' },
            count: { type: 'number', minimum: 1, default: 1 },
          },
          required: ['sku'],
        },
      },
      expect.objectContaining({ name: 'note_save', description: 'Saves a note.' }),
    ]);
    expect(stderr).toContain('noise');
  });

  test('reads Zod 3', async () => {
    const file = fileWith('tools.cjs', zodModule('{ a: z.object({ b: z.number().int() }) }', 'v3/index.cjs'));
    const { tools } = await generated(file);
    expect(tools).toMatchObject([
      { name: 'a', inputSchema: { properties: { b: { type: 'integer' } }, required: ['b'] } },
    ]);
  });

  test.each([
    ['a schema with no JSON form', zodModule('{ a: z.object({ b: z.date() }) }'), /tools\.cjs: a: Date cannot/],
    ['a module that throws', 'throw new Error("no database")', /cannot be imported: no database/],
    ['a module that exits', 'process.exit(3)', /ended with status 3/],
    ['a module without schemas', 'module.exports = { a: 1 }', /found no function, schema, model or tool/],
  ])('refuses %s', async (_, code, cause) => {
    const result = await callsieve(['schema', fileWith('tools.cjs', code)]);
    expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(cause) });
  });
});

describe('Python', () => {
  test('reads typed functions and their docstrings', async (context) => {
    needPydantic(context);
    const { tools, stderr } = await generated(`${SOURCES}/functions.py`);
    const properties = {
      city: { type: 'string', description: 'Its name in English.' },
      unit: { type: 'string', enum: ['celsius', 'fahrenheit'], default: 'celsius' },
      days: { type: 'integer', maximum: 14, default: 3, description: 'How far ahead.' },
    };
    const inputSchema = { type: 'object', properties, required: ['city'], additionalProperties: false };
    expect(tools).toEqual([{ name: 'get_weather', description: 'Gives the forecast for a city.', inputSchema }]);
    expect(stderr).toBe('left out untyped: its parameter value has no type\n');
  });

  test('reads models, and one that is part of another only when asked', async (context) => {
    needPydantic(context);
    const { tools } = await generated(`${SOURCES}/models.py`);
    expect(tools).toMatchObject([
      { name: 'OrderPlace', description: 'Places an order.', inputSchema: { required: ['lines'] } },
      { name: 'Folder', inputSchema: { type: 'object', required: ['name'] } },
    ]);
    expect((await generated(`${SOURCES}/models.py`, '--only', 'Line')).tools).toMatchObject([{ name: 'Line' }]);
  });

  test('reads a module of a package, in each style of docstring', async (context) => {
    needPydantic(context);
    const folder = folderWith({
      'app/__init__.py': '',
      'app/types.py': 'from pydantic import BaseModel\nclass Query(BaseModel):\n  text: str\n',
      'app/tools.py': `from .types import Query
def sphinx(a: float = float("inf")):
    """Sum.

    :param float a: First.
    :returns: Nothing.
    """
def numpy(a: float):
    """Sum.

    Parameters
    ----------
    a : float
        First.
    """
def find(query: Query): ...
`,
    });
    const { tools } = await generated(`${folder}/app/tools.py`);
    const sum = { description: 'Sum.', inputSchema: { properties: { a: { type: 'number', description: 'First.' } } } };
    expect(tools).toMatchObject([sum, sum, { name: 'find', inputSchema: { required: ['text'] } }]);
    expect(readdirSync(`${folder}/app`)).not.toContain('__pycache__');
  });

  test('names the line on which an import fails', async (context) => {
    needPydantic(context);
    const { stderr, status } = await callsieve(['schema', fileWith('tools.py', '\nimport not_installed\n')]);
    expect([status, stderr]).toEqual([2, expect.stringContaining("No module named 'not_installed' (line 2)")]);
  });

  test('names an interpreter that is not there', async () => {
    const { stderr } = await callsieve(['schema', `${SOURCES}/models.py`, '--python', 'no-such-python']);
    expect(stderr).toBe('callsieve: cannot run no-such-python: no such file or directory\n');
  });
});

describe('MCP', () => {
  const STOCK = [{ name: 'stock_check', inputSchema: { properties: { count: { maximum: 50 } } } }];

  test('starts a server and lists its tools', async () => {
    expect((await generated(...MCP_COMMAND)).tools).toMatchObject(STOCK);
  });

  test('lists the tools of a running server, with the headers given', async () => {
    const handler = createMcpHandler(createStockServer);
    const server = createServer(async (request, response) => {
      if (request.headers.authorization !== 'Bearer a:b') return response.writeHead(403).end();
      const headers = request.headers as Record<string, string>;
      const body = (await text(request)) || undefined;
      const answer = await handler.fetch(new Request(url, { method: request.method, headers, body }));
      return response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;

    expect((await generated(url, '-H', 'Authorization: Bearer a:b')).tools).toMatchObject(STOCK);
    const refused = await callsieve(['schema', `${url}?key=secret`]);
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining(`the MCP server ${url}: `) });
    expect(refused.stderr).not.toContain('secret');
  });

  test("keeps a server's name for a tool inside the folder", () => {
    const plan = planFiles('out', [{ name: '../../a/b', schema: {} }], 'chat');
    expect([...plan.keys()]).toEqual([join('out', '_._.._a_b.json')]);
  });
});

describe('output', () => {
  const TWO = zodModule('{ a: z.object({ n: z.number() }), b: z.object({}) }');

  test.each(['chat', 'responses', 'anthropic', 'mcp'])('the %s shape reads back', async (format) => {
    const { stdout } = await callsieve(['schema', fileWith('tools.cjs', TWO), '--format', format, '--only', 'a']);
    expect(toolsFrom(JSON.parse(stdout))).toMatchObject([{ name: 'a', schema: { required: ['n'] } }]);
  });

  test.each(['out.json', 'out.jsonl', 'out.yaml', 'out'])('--check follows %s as the code changes', async (out) => {
    const cwd = folderWith({ 'tools.cjs': TWO });
    const run = async (...more: string[]) =>
      (await callsieve(['schema', 'tools.cjs', '-o', out, ...more], { cwd })).status;
    expect(await run('--check')).toBe(1);
    expect(readdirSync(cwd)).toEqual(['tools.cjs']);
    expect([await run(), await run('--check')]).toEqual([0, 0]);
    expect((await readDefinitions(join(cwd, out))).map(({ name }) => name)).toEqual(['a', 'b']);
    writeFileSync(join(cwd, 'tools.cjs'), TWO.replace('z.number()', 'z.string()'));
    expect(await run('--check')).toBe(1);
  });

  test('leaves a file that was only reformatted, and reports one whose tool is gone', async () => {
    const cwd = folderWith({ 'tools.cjs': TWO });
    const run = (...more: string[]) => callsieve(['schema', 'tools.cjs', '--out', 'out', ...more], { cwd });
    await run();
    const path = join(cwd, 'out/a.json');
    writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').replaceAll('\n', '\r\n')}`);
    const { size } = statSync(path);

    expect(await run('--only', 'a')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('b.json comes from none'),
    });
    expect(statSync(path).size).toBe(size);
    expect((await run('--only', 'a', '--check')).status).toBe(1);
    rmSync(join(cwd, 'out/b.json'));
    expect((await run('--only', 'a', '--check')).status).toBe(0);
  });

  test.each([
    [['tools.cjs', '--check'], '--check needs --out'],
    [['tools.cjs', '--only', 'c*'], '--only c* matches none of: a, b'],
    [['tools.cjs', 'tools.cjs'], 'two tools are named a'],
    [['gone.ts'], 'cannot read gone.ts: no such file or directory'],
    [['npx', 'server'], 'use --mcp'],
  ])('refuses %j', async (args, cause) => {
    const result = await callsieve(['schema', ...args], { cwd: folderWith({ 'tools.cjs': TWO }) });
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  });
});

test('a missing library is named with its install command', () => {
  expect(() => findOptional('@absent/library/part', '.')).toThrow('npm install --save-dev @absent/library');
});
