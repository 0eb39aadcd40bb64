import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { loadSettings } from '../../src/config/load.ts';
import type { Env } from '../../src/config/variables.ts';
import { InputError } from '../../src/util/input-error.ts';

/** Writes files into a folder that lasts as long as the test. */
export function folderWith(files: Record<string, string | Buffer>): string {
  const folder = mkdtempSync(join(tmpdir(), 'callsieve-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Loads a settings file. Its upstream is ollama unless it sets one. */
export function load(text: string, env: Env = {}, name = 'c.yaml') {
  const config = join(folderWith({ [name]: text }), name);
  return loadSettings({ config, upstream: /^\W?upstream/m.test(text) ? undefined : 'ollama' }, env);
}

/** The message of the InputError that stops the start, without the file's folder. */
export async function refusal(loading: Promise<unknown>): Promise<string> {
  const error = await loading.catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return (error as Error).message.replaceAll(`${tmpdir()}${sep}`, '').replace(/callsieve-\w+[\\/]/g, '');
}
