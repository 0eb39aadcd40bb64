import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ask, BAD, errorIn, GOOD, LIST, PROTOCOLS } from '../support/clients.ts';
import { writeInPackets } from '../support/packets.ts';
import { startProxy } from '../support/proxy.ts';
import { type Handler, SSE, startUpstream } from '../support/upstream.ts';
import type { Said } from '../support/wire/dialect.ts';

const WORDS = [
  'Yes',
  ' ',
  '\n',
  '東京🙂',
  '<',
  '[',
  '`',
  '```\n',
  '<tool_call>',
  '{"name": "book_room", "arguments": ',
  GOOD.arguments,
  '}',
  '</tool_call>',
  '[list_rooms()]',
];
const text = fc.array(fc.constantFrom(...WORDS), { maxLength: 6 }).map((words) => words.join(''));
const call = fc.constantFrom(
  GOOD,
  GOOD,
  LIST,
  BAD,
  { name: 'book_room', arguments: '{"room":"attic","guests":"2"}' },
  { name: 'book_room', arguments: '{"room":' },
);
const said = fc.record({ text, reasoning: fc.constantFrom('', 'Hm, é.'), calls: fc.array(call, { maxLength: 2 }) });
const sizes = (max: number) => fc.array(fc.integer({ min: 1, max }), { minLength: 1, maxLength: 4 });

const inPackets =
  (reply: Said, packets: number[], lineEnd: string): Handler =>
  async (response, render, seen) => {
    seen.sent = render(reply).join('').replaceAll('\n', lineEnd);
    const bytes = Buffer.from(seen.sent);
    response.writeHead(200, SSE);
    await writeInPackets(response, bytes, packets);
    response.end();
  };

test.each(PROTOCOLS)(
  "no cut of a %s stream's bytes or deltas changes the verdict or what the client assembles",
  async (protocol) => {
    const upstream = await startUpstream();
    const proxies = [
      await startProxy({ upstream: upstream.url, retries: 1 }),
      await startProxy({ upstream: upstream.url, retries: 1, repair: true }),
    ] as const;

    async function play(replies: Said[], repair: boolean, pieces: number[], packets: number[], lineEnd: string) {
      upstream.script(...replies.map((reply) => inPackets({ ...reply, pieces }, packets, lineEnd)));
      const proxy = proxies[repair ? 1 : 0];
      const asked = await ask(proxy, { protocol, stream: true });
      const { outcome } = proxy.log.splice(0).at(-1);
      proxy.events.length = 0;
      expect(upstream.requests.map(({ refused }) => refused).filter(Boolean)).toEqual([]);
      if (outcome === 'passed') expect(asked.received).toBe(upstream.requests[0]?.sent);
      if (asked.error) expect(errorIn(asked)?.type, asked.error.message).toBe('invalid_tool_call');
      for (const delivered of asked.calls)
        expect([GOOD, LIST]).toContainEqual({
          ...delivered,
          arguments: JSON.stringify(JSON.parse(delivered.arguments)),
        });
      return {
        outcome,
        text: asked.text,
        calls: asked.calls,
        error: errorIn(asked),
        attempts: upstream.requests.length,
      };
    }

    const cases = fc.tuple(fc.tuple(said, said), fc.boolean(), sizes(9), sizes(400), fc.constantFrom('\n', '\r\n'));
    await fc.assert(
      fc.asyncProperty(cases, async ([replies, repair, pieces, packets, lineEnd]) => {
        expect(await play(replies, repair, pieces, packets, lineEnd)).toEqual(
          await play(replies, repair, [9999], [999_999], '\n'),
        );
      }),
    );
  },
);
