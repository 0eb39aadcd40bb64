import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, existsSync, openSync } from 'node:fs';
import { type AddressInfo, createServer, Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LogOutput } from '../../src/cli/log-output.ts';
import { createLogger } from '../../src/cli/logger.ts';
import { folderWith } from '../config/support.ts';
import { ask, BAD } from '../support/clients.ts';
import { send } from '../support/http.ts';
import { BIN } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';
import { SOON } from './support.ts';

const { O_NONBLOCK, O_RDONLY, O_WRONLY } = constants;
const isLinux = existsSync('/dev/full');

/** A named pipe that is open at both ends, and that nothing reads yet. */
function unreadPipe() {
  const path = join(folderWith({}), 'pipe');
  execFileSync('mkfifo', [path]);
  const openReader = () => openSync(path, O_RDONLY | O_NONBLOCK);
  const reader = openReader();
  const writer = openSync(path, O_WRONLY | O_NONBLOCK);
  onTestFinished(() => closeSync(writer));
  return { reader, writer, openReader };
}

function linesFrom(fd: number): { event?: string; lines?: number }[] {
  const input = new Socket({ fd, writable: false });
  onTestFinished(() => void input.destroy());
  const lines: object[] = [];
  createInterface({ input }).on('line', (line) => lines.push(JSON.parse(line)));
  return lines;
}

test.runIf(isLinux)('lines past the limit are dropped and counted, and the rest arrive whole', async () => {
  const { reader, writer } = unreadPipe();
  const output = new LogOutput(writer);
  const logger = await createLogger('info', output);
  for (let count = 0; count < 100; count++) logger.info('é'.repeat(50_000));
  expect(output.lostLines).toBeGreaterThan(0);
  const lines = linesFrom(reader);
  await vi.waitUntil(() => lines.at(-1)?.event, SOON);
  expect(lines.pop()).toMatchObject({ event: 'log_lines_lost', lines: 100 - lines.length });
});

test.runIf(isLinux)('writing goes on after it has failed', async () => {
  const { reader, writer, openReader } = unreadPipe();
  const output = new LogOutput(writer);
  const logger = await createLogger('info', output);
  closeSync(reader);
  logger.info('one');
  logger.info('two');
  await vi.waitUntil(() => output.lostLines === 2, SOON);
  const lines = linesFrom(openReader());
  logger.info('three');
  await expect.poll(() => lines, SOON).toMatchObject([{ msg: 'three' }, { event: 'log_lines_lost', lines: 2 }]);
});

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

test.runIf(isLinux).each([
  ['a full disk', () => openSync('/dev/full', 'w'), /^callsieve_log_lines_lost_total [1-9]/m],
  ['an unread pipe', () => unreadPipe().writer, /^callsieve_log_lines_lost_total 0/m],
])('the proxy serves and shuts down with its log on %s', async (_name, open, metric) => {
  const upstream = await startUpstream({ calls: [{ ...BAD, arguments: JSON.stringify({ a: 'a b '.repeat(5000) }) }] });
  const port = await freePort();
  const flags = ['--port', `${port}`, '--upstream', upstream.url, '--store', 'false', '--recovery', 'feedback'];
  const child = spawn(process.execPath, [BIN, ...flags], { stdio: ['ignore', open(), 'inherit'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const proxy = { url: `http://127.0.0.1:${port}`, log: [] };
  await vi.waitFor(() => send(proxy, { method: 'GET', path: '/healthz' }), SOON);
  for (let count = 0; count < 4; count++) expect((await ask(proxy)).status).toBe(400);
  await expect.poll(async () => (await fetch(`${proxy.url}/metrics`)).text(), SOON).toMatch(metric);
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});
