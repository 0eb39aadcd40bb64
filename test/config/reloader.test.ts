import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Reloader } from '../../src/cli/reloader.ts';
import { loadSettings } from '../../src/config/load.ts';
import { folderWith } from './support.ts';

test('new settings must be safe on the address that the proxy still listens on', async () => {
  const upstream = 'upstream: { url: vllm, apiKey: k }';
  const config = join(folderWith({ 'c.yaml': `${upstream}\nhost: 0.0.0.0\nclientKeys: [c]` }), 'c.yaml');
  const [files, apply, notify] = [new Set<string>(), vi.fn(), vi.fn()];
  const settings = await loadSettings({ config }, {}, { files });
  writeFileSync(config, `${upstream}\nhost: 127.0.0.1`);
  const reloader = new Reloader({ flags: { config }, settings, files, apply, notify });
  reloader.request();
  void reloader.watch();
  await vi.waitUntil(() => notify.mock.calls.length > 0, { timeout: 10_000 });
  expect(notify.mock.calls[0]?.[0].message).toMatch(/refused.*could be spent by anyone who reaches 0\.0\.0\.0/);
  expect(apply).not.toHaveBeenCalled();
});
