import type { SettingsInput } from '../../src/config/settings.ts';
import { type Asking, ask } from '../support/clients.ts';
import { startProxy } from '../support/proxy.ts';
import { type Scripted, startUpstream } from '../support/upstream.ts';

export const CLAUDE = { 'user-agent': 'claude-cli/2.1.0 (external, cli)' };
export const CODEX = { 'user-agent': 'codex_exec/0.177.0' };
export const OPENCODE = { 'user-agent': 'opencode/1.19.0' };
export const QWEN = { 'user-agent': 'QwenCode/0.24.0 (linux; x64)' };
export const PI = { 'user-agent': 'pi/1.11.0' };

export const tool = (name: string, properties: object, required = Object.keys(properties)) => ({
  name,
  parameters: { type: 'object', properties, required, additionalProperties: false },
});

export const call = (name: string, values: object | string) => ({
  name,
  arguments: typeof values === 'string' ? values : JSON.stringify(values),
});

export const FILE = { path: { type: 'string' }, text: { type: 'string' } };
export const ORDER = { count: { type: 'integer' } };

/** One request through a proxy with these settings, to a model that gives `reply` every time. */
export async function exchange(reply: Scripted, asking: Asking, settings: SettingsInput = {}) {
  const upstream = await startUpstream(reply);
  const proxy = await startProxy({ upstream: upstream.url, ...settings });
  const asked = await ask(proxy, asking);
  const done = proxy.events.find((event) => event.event === 'request_done');
  return { ...asked, names: asked.calls.map(({ name }) => name), requests: upstream.requests, done };
}

/** A Chat Completions history in which each call got its result in a round of its own. */
export const history = (...steps: [made: ReturnType<typeof call>, result: string][]) => [
  { role: 'user', content: 'Go on.' },
  ...steps.flatMap(([made, content], index) => [
    { role: 'assistant', content: null, tool_calls: [{ id: `id${index}`, type: 'function', function: made }] },
    { role: 'tool', tool_call_id: `id${index}`, content },
  ]),
];
