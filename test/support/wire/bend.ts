import type { SettingsInput } from '../../../src/config/settings.ts';
import { type Asking, ask } from '../clients.ts';
import { startProxy } from '../proxy.ts';
import { type Handler, json, type Scripted, sse, startUpstream } from '../upstream.ts';
import type { Said } from './dialect.ts';

/** What the model would say, streamed or not, with a part of its text on the wire replaced. */
export const replacing =
  (said: Said, part: RegExp, replacement: string): Handler =>
  (response, render, seen) => {
    const text = render(said).join('').replace(part, replacement);
    return (seen.body.stream ? sse([text]) : json(text))(response, render, seen);
  };

/** Asks once through a new proxy, before an upstream that gives `replies`. */
export async function play(replies: Scripted[], asking: Asking = {}, settings: SettingsInput = {}) {
  const upstream = await startUpstream(...replies);
  const proxy = await startProxy({ upstream: upstream.url, ...settings });
  const asked = await ask(proxy, asking);
  const { requests } = upstream;
  return { ...asked, attempts: requests.length, bodies: requests.map(({ body }) => body), log: proxy.log };
}
