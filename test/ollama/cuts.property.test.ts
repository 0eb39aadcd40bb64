import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BAD, GOOD, LIST } from '../support/clients.ts';
import { writeInPackets } from '../support/packets.ts';
import { startProxy } from '../support/proxy.ts';
import type { Handler } from '../support/upstream.ts';
import type { Said } from '../support/wire/dialect.ts';
import { chat, NDJSON, startOllama } from './support.ts';

const MARKUP = ['<tool_call>', '{"name": "book_room", "arguments": ', GOOD.arguments, '}', '</tool_call>'];
const WORDS = ['Yes', ' ', '\n', '東京🙂', '<', '[', '```\n', '[list_rooms()]', MARKUP.join(''), ...MARKUP];
const said = fc.record({
  text: fc.array(fc.constantFrom(...WORDS), { maxLength: 6 }).map((words) => words.join('')),
  reasoning: fc.constantFrom('', 'Hm, é.'),
  calls: fc.array(fc.constantFrom(GOOD, GOOD, LIST, BAD, { ...GOOD, arguments: '{"room":"attic","guests":"2"}' }), {
    maxLength: 2,
  }),
});
const sizes = (max: number) => fc.array(fc.integer({ min: 1, max }), { minLength: 1, maxLength: 4 });

const inPackets =
  (reply: Said, packets: number[], lineEnd: string): Handler =>
  async (response, render, seen) => {
    seen.sent = render(reply).join('').replaceAll('\n', lineEnd);
    const bytes = Buffer.from(seen.sent);
    response.writeHead(200, NDJSON);
    await writeInPackets(response, bytes, packets);
    response.end();
  };

test("no cut of a stream's bytes or lines changes the verdict or what the client assembles", async () => {
  const upstream = await startOllama();
  const plain = await startProxy({ upstream: upstream.url, retries: 1 });
  const repairing = await startProxy({ upstream: upstream.url, retries: 1, repair: true });

  async function play(replies: Said[], repair: boolean, pieces: number[], packets: number[], lineEnd: string) {
    upstream.script(...replies.map((reply) => inPackets({ ...reply, pieces }, packets, lineEnd)));
    const proxy = repair ? repairing : plain;
    const { text, thinking, calls, error, received } = await chat(proxy, { stream: true });
    const { outcome } = proxy.log.splice(0).at(-1);
    expect(upstream.requests.filter(({ refused }) => refused)).toEqual([]);
    if (outcome === 'passed' && upstream.requests.length === 1) expect(received).toBe(upstream.requests[0]?.sent);
    for (const call of calls) expect([GOOD, LIST]).toContainEqual(call);
    expect(received.match(/"done":true|"error":/g)).toHaveLength(1);
    return { outcome, text, thinking, calls, error: error?.message, attempts: upstream.requests.length };
  }

  const cases = fc.tuple(fc.tuple(said, said), fc.boolean(), sizes(9), sizes(400), fc.constantFrom('\n', '\r\n'));
  await fc.assert(
    fc.asyncProperty(cases, async ([replies, repair, pieces, packets, lineEnd]) => {
      expect(await play(replies, repair, pieces, packets, lineEnd)).toEqual(
        await play(replies, repair, [9999], [999_999], '\n'),
      );
    }),
  );
});
