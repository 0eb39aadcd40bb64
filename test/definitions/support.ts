import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, type TestContext } from 'vitest';
import { BIN } from '../support/proxy.ts';

export const SOURCES = resolve('test/definitions/sources');
export const MCP_COMMAND = ['--mcp', '--', process.execPath, '--import', 'tsx', `${SOURCES}/mcp-server.ts`, '--stdio'];

/** A folder with these files, for the length of the test. What is not text or bytes is written as JSON. */
export function folderWith(files: Record<string, unknown> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), 'callsieve-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}

export const fileWith = (name: string, content: unknown): string => join(folderWith({ [name]: content }), name);

/** Runs the built command. */
export async function callsieve(args: string[], { input = '', cwd = '.' } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd,
    env: { ...process.env, NO_COLOR: '1' },
  });
  child.stdin.end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, status };
}

export const PYTHON = process.env.PYTHON || 'python3';

const FIND_MODULES = 'import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))';
const installed = new Map<string, boolean>();

/** Skips the test where a Python module is missing, except in CI, where that must not go unseen. */
export function needPython({ skip }: TestContext, ...modules: string[]): void {
  const key = modules.join(', ');
  if (!installed.has(key)) installed.set(key, spawnSync(PYTHON, ['-c', FIND_MODULES, ...modules]).status === 0);
  if (installed.get(key)) return;
  const reason = `${PYTHON} lacks one of ${key}; set PYTHON to an interpreter that has test/definitions/requirements.txt`;
  if (process.env.CI === 'true') throw new Error(reason);
  skip(reason);
}

/** Only Pydantic 2 comes with this module. */
export const needPydantic = (context: TestContext): void => needPython(context, 'pydantic_core');

/** A folder from which this project's npm packages can be imported. */
export function projectWith(files: Record<string, unknown>): string {
  const folder = folderWith(files);
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'), 'junction');
  return folder;
}

/** The Chat definitions that `callsieve schema` gives for a file, and what it says on standard error. */
export async function schemaOf(...args: string[]): Promise<{ tools: ChatTool[]; notes: string[] }> {
  const { stdout, stderr, status } = await callsieve(['schema', ...args]);
  expect(status, stderr).toBe(0);
  return { tools: JSON.parse(stdout), notes: stderr.split('\n').filter(Boolean) };
}

export interface ChatTool {
  function: { name: string; parameters: object };
}

export const namesOf = (tools: ChatTool[]): string[] => tools.map((tool) => tool.function.name);

export const sortedByName = (tools: ChatTool[]): ChatTool[] =>
  tools.toSorted((a, b) => a.function.name.localeCompare(b.function.name));

export const helperNote = (name: string): string => `left out ${name}: it is not one of the file's tool objects`;
