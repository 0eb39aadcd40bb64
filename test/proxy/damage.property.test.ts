import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tryParse } from '../../src/util/json/value.ts';
import { ask, BAD, eventsIn, GOOD, LIST, PROTOCOLS, type ProtocolName } from '../support/clients.ts';
import { startProxy } from '../support/proxy.ts';
import { type Handler, sse, startUpstream } from '../support/upstream.ts';
import { data, type Loose, type Said } from '../support/wire/dialect.ts';

const JUNK: unknown[] = [undefined, null, true, 0, 1, -1, '', 'x', '}', [], ['x'], [null], {}, { toString: 1 }];

const place = fc.nat(999);
const damage = fc.record({
  kind: fc.constantFrom('drop', 'repeat', 'swap', 'retype', 'retype'),
  at: place,
  other: place,
  junk: fc.constantFrom(...JUNK),
});
type Damage = typeof damage extends fc.Arbitrary<infer Value> ? Value : never;

const said = fc.record({
  text: fc.constantFrom('', 'Looking.'),
  reasoning: fc.constantFrom('', 'Hm.'),
  calls: fc.array(fc.constantFrom(GOOD, GOOD, LIST, BAD), { minLength: 1, maxLength: 2 }),
  pieces: fc.constantFrom(12, 99),
});

/** Every field at any depth, as its holder and its key. */
const fieldsOf = (value: Loose): [Loose, string][] =>
  typeof value === 'object' && value !== null
    ? Object.keys(value).flatMap((key) => [[value, key] as [Loose, string], ...fieldsOf(value[key])])
    : [];

function retyped(event: string, { other, junk }: Damage): string {
  const [head, text = ''] = event.split('data: ');
  const value = tryParse(text);
  const fields = fieldsOf(value);
  const [holder, key] = fields[other % fields.length] ?? [];
  if (!key) return event;
  holder[key] = junk;
  return head + data(value);
}

function harm(events: string[], how: Damage): string[] {
  const [at, other] = [how.at % events.length, how.other % events.length];
  const event = events[at] as string;
  if (how.kind === 'drop') return events.toSpliced(at, 1);
  if (how.kind === 'repeat') return events.toSpliced(other, 0, event);
  if (how.kind === 'swap') return events.with(at, events[other] as string).with(other, event);
  return events.with(at, retyped(event, how));
}

const damaged =
  (reply: Said, damages: Damage[]): Handler =>
  (response, render, seen) => {
    const events = damages.reduce(harm, render(reply));
    seen.sent = events.join('');
    return sse(events)(response, render, seen);
  };

/** The calls of a client that joins the pieces by their index and heeds nothing else, as LangChain does. */
function joinedCalls(protocol: ProtocolName, events: Loose[]): Loose[] {
  const pieces = events.flatMap((event): [index: unknown, name: unknown, text: unknown][] => {
    if (protocol === 'chat') {
      const listed = [event.choices?.[0]?.delta?.tool_calls || []].flat();
      return listed.map((call) => [call?.index, call?.function?.name, call?.function?.arguments]);
    }
    const { type, index = event.output_index, item = event.content_block, delta } = event;
    if (type === 'response.output_item.added' || type === 'content_block_start')
      return ['function_call', 'tool_use'].includes(item?.type) ? [[index, item.name, item.arguments]] : [];
    if (type === 'response.function_call_arguments.delta') return [[index, '', delta]];
    return type === 'content_block_delta' && delta?.type === 'input_json_delta'
      ? [[index, '', delta.partial_json]]
      : [];
  });
  const calls = new Map<unknown, typeof GOOD>();
  for (const [index, name, text] of pieces) {
    const call = calls.get(index) ?? { name: '', arguments: '' };
    calls.set(index, { name: call.name + (name ?? ''), arguments: call.arguments + (text ?? '') });
  }
  if (protocol !== 'messages') return [...calls.values()];
  // Here the upstream's own tools stream their input like calls, and a call with no arguments has no pieces.
  return [...calls.values()].filter(({ name }) => name).map((call) => ({ ...call, arguments: call.arguments || '{}' }));
}

function isValid({ name, arguments: text }: Loose): boolean {
  const value: Loose = tryParse(text);
  if (name === LIST.name) return value?.constructor === Object;
  return name === GOOD.name && value?.room === 'attic' && value.guests === 2;
}

test.each(PROTOCOLS)('no damage to the events of a %s stream gets an invalid call through', async (protocol) => {
  const upstream = await startUpstream();
  const proxy = await startProxy({ upstream: upstream.url, retries: 1 });
  await fc.assert(
    fc.asyncProperty(said, fc.array(damage, { minLength: 1, maxLength: 3 }), async (reply, damages) => {
      proxy.events.length = 0;
      upstream.script(damaged(reply, damages), { calls: [GOOD] });
      const { calls, received } = await ask(proxy, { protocol, stream: true });
      const streams = `${upstream.requests[0]?.sent}\nbecame\n\n${received}`;
      expect(
        proxy.events.filter(({ event }) => event === 'internal_error'),
        streams,
      ).toEqual([]);
      expect(
        [...calls, ...joinedCalls(protocol, eventsIn(received))].filter((call) => !isValid(call)),
        streams,
      ).toEqual([]);
    }),
  );
});
