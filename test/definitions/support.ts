import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished, type TestContext } from 'vitest';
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

let hasPydantic: boolean | undefined;

/** Skips the test where Pydantic is missing, except in CI, where that must not go unseen. */
export function needPydantic({ skip }: TestContext): void {
  const python = process.env.PYTHON || 'python3';
  hasPydantic ??= spawnSync(python, ['-c', 'from pydantic import TypeAdapter']).status === 0;
  if (hasPydantic) return;
  const reason = `${python} has no Pydantic 2; set PYTHON to an interpreter that has`;
  if (process.env.CI === 'true') throw new Error(reason);
  skip(reason);
}
