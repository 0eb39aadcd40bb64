import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { renameSync, symlinkSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { folderWith } from '../config/support.ts';
import { ask, errorIn, GOOD } from '../support/clients.ts';
import { findProgram } from '../support/programs.ts';
import { BIN, type RunningProxy, spawnProxy } from '../support/proxy.ts';
import { type Handler, startUpstream } from '../support/upstream.ts';
import { gate, pausing, SOON } from './support.ts';

const REPLY = { text: 'Let me see which of the rooms is free on that day. '.repeat(5), calls: [GOOD] };
const DENIED = `policy: { deny: [${GOOD.name}] }`;
const pin = (maximum: number) =>
  `{ name: ${GOOD.name}, parameters: { properties: { guests: { maximum: ${maximum} } } } }`;

/** Makes a change, and returns the message of the next line with this event. */
async function after({ log }: RunningProxy, event: string, change: () => unknown): Promise<string> {
  const start = log.length;
  change();
  return (await vi.waitUntil(() => log.slice(start).find((line) => line.event === event), SOON)).msg;
}

const faultOf = async (proxy: RunningProxy) => {
  const asked = await ask(proxy);
  return asked.error ? errorIn(asked).code : undefined;
};

test('an open stream ends under its own settings, and its connection is then closed', async () => {
  const { opened, open } = gate();
  let socket: Socket | null = null;
  const held: Handler = (response, ...rest) => {
    socket = response.socket;
    response.setHeader('keep-alive', 'timeout=600');
    return pausing(REPLY, opened)(response, ...rest);
  };
  const [first, second] = [await startUpstream(held), await startUpstream(REPLY)];
  const config = join(folderWith({ 'c.yaml': `upstream: ${first.url}` }), 'c.yaml');
  const proxy = await spawnProxy(['--config', config, '--store', 'false']);
  const streaming = ask(proxy, { stream: true });
  const closed = once(await vi.waitUntil(() => socket as Socket | null, SOON), 'close');

  await after(proxy, 'settings_reloaded', () => writeFileSync(config, `upstream: ${second.url}\n${DENIED}`));
  expect([await faultOf(proxy), first.requests.length]).toEqual(['denied_tool', 1]);
  open();
  expect(await streaming).toMatchObject(REPLY);
  await closed;
});

test('every way of changing the files is noticed', async () => {
  const upstream = await startUpstream(REPLY);
  const folder = folderWith({ 'v1/c.yaml': 'retries: 0', 'v2/c.yaml': DENIED, 'pins/a.yaml': pin(5) });
  const at = (name: string) => join(folder, name);
  // Kubernetes lays a ConfigMap out like this, and swaps the link `..data`.
  symlinkSync('v1', at('..data'));
  symlinkSync('..data/c.yaml', at('c.yaml'));
  const proxy = await spawnProxy(['--config', at('c.yaml'), '--upstream', upstream.url, '--store', 'false']);
  const faultAfter = (change: () => unknown) => after(proxy, 'settings_reloaded', change).then(() => faultOf(proxy));

  symlinkSync('v2', at('..new'));
  expect(await faultAfter(() => renameSync(at('..new'), at('..data')))).toBe('denied_tool');
  writeFileSync(at('c.tmp'), 'pinnedTools: pins');
  expect(await faultAfter(() => renameSync(at('c.tmp'), at('c.yaml')))).toBeUndefined();
  expect(await faultAfter(() => writeFileSync(at('pins/b.yaml'), pin(1)))).toBe('invalid_value');
  expect(await faultAfter(() => proxy.child.kill('SIGHUP'))).toBe('invalid_value');
});

test('bad settings are refused, and those that need a restart say so', async () => {
  const upstream = await startUpstream(REPLY);
  const folder = folderWith({ 'c.yaml': DENIED });
  const proxy = await spawnProxy(['--config', join(folder, 'c.yaml'), '--upstream', upstream.url, '--store', 'false']);
  const write = (text: string, name = 'c.yaml') => writeFileSync(join(folder, name), text);

  expect(await after(proxy, 'settings_refused', () => write('polcy: {}'))).toContain(
    'c.yaml:1: polcy is not a setting',
  );
  expect(await after(proxy, 'settings_refused', () => write('# soon\n'))).toContain('c.yaml is empty');
  expect(await after(proxy, 'settings_refused', () => write('pinnedTools: p.yaml\ndrainMs: 1'))).toContain(
    'cannot read',
  );
  expect(await faultOf(proxy)).toBe('denied_tool');
  expect(await after(proxy, 'restart_needed', () => write(pin(5), 'p.yaml'))).toContain('drainMs');
  expect(await faultOf(proxy)).toBeUndefined();
});

const PYTHON = findProgram('Python', ['python3']);
/** Runs a command on a terminal, closes that once the proxy listens, and prints the exit code. Node has no terminals. */
const CLOSE_TERMINAL = `
import os, pty, signal, sys
pid, terminal = pty.fork()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
signal.signal(signal.SIGALRM, lambda *_: os.kill(pid, signal.SIGKILL))
signal.alarm(25)
shown = b''
while b'base URL' not in shown: shown += os.read(terminal, 1000)
os.close(terminal)
print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))`;

test.runIf(PYTHON && process.platform === 'linux')('the SIGHUP of a closed terminal ends the proxy', () => {
  const config = join(folderWith({ 'c.yaml': 'upstream: ollama\nport: 0\nstore: false' }), 'c.yaml');
  const command = [process.execPath, BIN, '--config', config];
  expect(execFileSync(PYTHON as string, ['-c', CLOSE_TERMINAL, ...command], { encoding: 'utf8' })).toBe('0\n');
});
