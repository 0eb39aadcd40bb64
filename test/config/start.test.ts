import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ask, BAD, errorIn } from '../support/clients.ts';
import { BIN, spawnProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';
import { folderWith } from './support.ts';

test('the program takes its settings from flags, variables and the file together', async () => {
  const upstream = await startUpstream({ calls: [BAD] });
  const folder = folderWith({ 'c.yaml': `upstream:\n  apiKey: \${KEY}\nretries: 5\n` });
  const env = { CALLSIEVE_CONFIG: join(folder, 'c.yaml'), CALLSIEVE_RETRIES: '1', KEY: 'sk-file' };
  expect(errorIn(await ask(await spawnProxy(['--upstream', upstream.url], env))).attempts).toBe(2);
  expect(upstream.requests[0]?.headers.authorization).toBe('Bearer sk-file');
});

test('a wrong setting ends it with code 2 and one line', async () => {
  const config = join(folderWith({ 'c.yaml': 'port: 1\nretrys: 1' }), 'c.yaml');
  await expect(spawnProxy(['--config', config])).rejects.toThrow(
    new Error(`exit 2: callsieve: ${config}:2: retrys is not a setting; did you mean retries?`),
  );
});

test('config check validates a file without serving', () => {
  const folder = folderWith({ 'good.yaml': 'retries: 1', 'bad.yaml': 'upstream: ollama\nretrys: 1' });
  const check = (...args: string[]) =>
    spawnSync(process.execPath, [BIN, 'config', 'check', ...args], { cwd: folder, encoding: 'utf8' });
  expect(check('good.yaml', '--upstream', 'ollama')).toMatchObject({
    status: 0,
    stdout: 'good.yaml: the settings are valid\n',
  });
  expect(check('bad.yaml')).toMatchObject({ status: 2, stderr: expect.stringContaining('bad.yaml:2: retrys is not') });
});
