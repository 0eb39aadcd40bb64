import type { SettingsInput } from '../../src/config/settings.ts';
import type { RequestDone } from '../../src/core/events.ts';
import { type Asking, ask } from '../support/clients.ts';
import { DEFAULT_RECOVERY, startProxy } from '../support/proxy.ts';
import { type Handler, json, type Scripted, sse, startUpstream } from '../support/upstream.ts';
import type { Loose, Said } from '../support/wire/dialect.ts';

export const calling = (name: string, given: object | string): Said => ({ calls: [{ name, arguments: given }] });

/** The schema that a request asks for its answer in, under whichever field its protocol has for that. */
export const grammarOf = (body: Loose): Loose =>
  body.response_format?.json_schema.schema ?? body.text?.format?.schema ?? body.output_config?.format?.schema;

const answer = (reply: Scripted): Handler =>
  typeof reply === 'function'
    ? reply
    : (response, render, seen) =>
        (seen.body.stream ? sse(render(reply)) : json(render(reply)[0]))(response, render, seen);

export interface Model {
  first: Scripted;
  /** The calls that it writes under a grammar, in turn, of which the last repeats. Or what the server does instead. */
  regenerated?: { name: string; arguments: object }[] | Handler;
  /** Its reply to any later request without a grammar. */
  later?: Scripted;
}

/** A server that honours a grammar, in any protocol. */
export function modelServer({ first, regenerated = [], later = { text: 'Which do you mean?' } }: Model): Handler {
  let plainRequests = 0;
  let samples = 0;
  return (response, render, seen) => {
    const grammar = grammarOf(seen.body);
    if (!grammar) return answer(plainRequests++ === 0 ? first : later)(response, render, seen);
    if (typeof regenerated === 'function') return regenerated(response, render, seen);
    const call = regenerated[samples++] ?? regenerated.at(-1);
    const text = JSON.stringify(grammar.properties?.tool_calls ? { tool_calls: [call] } : call);
    return answer({ text, reasoning: 'unseen thoughts' })(response, render, seen);
  };
}

/** One request through a proxy at its real defaults. */
export async function recover(model: Model, asking: Asking & { question?: string } = {}, settings: SettingsInput = {}) {
  const upstream = await startUpstream(modelServer(model));
  const proxy = await startProxy({ upstream: upstream.url, ...DEFAULT_RECOVERY, ...settings });
  const { question = 'The attic for two, please.', protocol = 'chat' } = asking;
  const history = { [protocol === 'responses' ? 'input' : 'messages']: [{ role: 'user', content: question }] };
  const asked = await ask(proxy, { ...asking, more: { ...history, ...asking.more } });
  const done = proxy.events.findLast(({ event }) => event === 'request_done') as RequestDone;
  const calls = asked.calls.map(({ name, arguments: text }) => [name, JSON.parse(text)]);
  return { asked, calls, done, proxy, upstream, bodies: upstream.requests.map(({ body }) => body) };
}
