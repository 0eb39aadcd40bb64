import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { vi } from 'vitest';
import type { SettingsInput } from '../../src/config/settings.ts';
import { startProxy } from '../support/proxy.ts';

export const { LIVE_UPSTREAM: upstream = '', LIVE_MODEL: model = '', LIVE_PYTHON: python = 'python3' } = process.env;
if (!upstream || !model) throw new Error('Set LIVE_UPSTREAM and LIVE_MODEL, as docs/contributing.md says.');

export async function run([program = '', ...args]: string[], env = {}): Promise<string> {
  return (await promisify(execFile)(program, args, { env: { ...process.env, ...env } })).stdout;
}

export async function proxyWith(settings: SettingsInput = {}) {
  const { url, events } = await startProxy({ upstream, ...settings });
  const done = () => events.filter((event) => event.event === 'request_done');
  // A stream's client may be finished a moment before the proxy is.
  const requests = (count: number) => vi.waitUntil(() => done().length >= count && done(), 5000);
  return { url, requests };
}
