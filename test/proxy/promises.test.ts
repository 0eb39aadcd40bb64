import { describe, expect, test, vi } from 'vitest';
import { ask, BAD, errorIn, eventsIn, GOOD, LIST, PROTOCOLS, WAYS } from '../support/clients.ts';
import { startProxy } from '../support/proxy.ts';
import { type Handler, SSE, startUpstream } from '../support/upstream.ts';
import type { Said } from '../support/wire/dialect.ts';

const LEAK = `<tool_call>{"name": "book_room", "arguments": ${GOOD.arguments}}</tool_call>`;

const VALID: Record<string, Said> = {
  'a call': { calls: [GOOD] },
  'reasoning, text and two calls': { reasoning: 'Which are free?', text: 'One moment… 🙂', calls: [LIST, GOOD] },
  'an answer': { text: 'We have an attic, and 1 < 2.' },
  'an answer that was cut': { text: 'We have an', cut: true },
  'an integer above 2^53': { calls: [{ name: 'book_room', arguments: '{"room":"attic","guests":9007199254740993}' }] },
};

const booking = (text: string): Said => ({ calls: [{ name: 'book_room', arguments: text }] });

const INVALID: [code: string, path: string | null, Said][] = [
  ['unknown_tool', null, { calls: [{ name: 'book a room!', arguments: '{}' }] }],
  ['malformed_arguments', null, booking('{"room":"cellar","guests":"all","guests":1}')],
  ['truncated_call', null, { calls: [GOOD], cut: true }],
  ['missing_argument', '/guests', booking('{"room":"attic"}')],
  ['wrong_type', '/guests', { calls: [LIST, BAD] }],
  ['unexpected_argument', '/pets', booking('{"room":"attic","guests":1,"pets":1}')],
  ['invalid_value', '/room', booking('{"room":"roof","guests":1}')],
  ['leaked_call', null, { text: LEAK }],
];

describe.each(WAYS)('$protocol, stream: $stream', (way) => {
  test.each(Object.entries(VALID))('%s passes byte for byte, both ways', async (_name, said) => {
    const upstream = await startUpstream(said);
    const asked = await ask(await startProxy({ upstream: upstream.url }), way);
    expect(upstream.requests).toMatchObject([{ text: asked.sent, sent: asked.received }]);
    expect(asked.error).toBeUndefined();
  });

  test.each(INVALID)('%s never reaches the client', async (code, path, said) => {
    const upstream = await startUpstream(said);
    const asked = await ask(await startProxy({ upstream: upstream.url }), way);
    expect(asked.error?.status).toBe(400);
    expect(asked.headers.get('x-should-retry')).toBe('false');
    expect(errorIn(asked)).toMatchObject({
      type: 'invalid_tool_call',
      code,
      attempts: 3,
      faults: [path ? { code, path } : { code }],
    });
    expect(asked.received).not.toMatch(/call_\d/);
    expect(upstream.requests.map(({ refused }) => refused)).toEqual([undefined, undefined, undefined]);
  });

  test.each(INVALID)('%s is retried with its message as feedback', async (_code, _path, said) => {
    const upstream = await startUpstream(said, { calls: [GOOD] });
    const proxy = await startProxy({ upstream: upstream.url });
    expect(await ask(proxy, way)).toMatchObject({ text: '', calls: [GOOD] });
    const [{ message }] = proxy.log.find(({ event }) => event === 'call_rejected').faults;
    expect(upstream.requests[1]?.text).toContain(JSON.stringify(message).slice(1, -1));
  });

  test('a repair is delivered without another attempt', async () => {
    const upstream = await startUpstream({
      text: 'On it.',
      calls: [LIST, { name: 'functions.book_room', arguments: '{"room":"attic","guests":"2"}' }],
    });
    const proxy = await startProxy({ upstream: upstream.url, repair: true });
    expect(await ask(proxy, way)).toMatchObject({ text: 'On it.', calls: [LIST, GOOD] });
    upstream.script({ text: `On it. ${LEAK}` });
    const lifted = await ask(proxy, way);
    expect([lifted.text.trim(), lifted.calls.length, upstream.requests.length]).toEqual(['On it.', 1, 1]);
    expect(lifted.received).not.toContain('<tool_call>');
  });
});

describe.each(PROTOCOLS)('a %s stream', (protocol) => {
  const way = { protocol, stream: true };

  test.each(['first attempt', 'retry'])('has the text of its %s live', async (which) => {
    let received = '';
    const waitsForClient: Handler = async (response, render) => {
      response.writeHead(200, SSE);
      for (const event of render({ text: 'Looking now.', calls: [GOOD], pieces: 7 })) {
        response.write(event);
        if (event.includes('"Looking"')) await vi.waitUntil(() => received.includes('Looking'), 10_000);
      }
      response.end();
    };
    const upstream = await startUpstream(...(which === 'retry' ? [{ calls: [BAD] }] : []), waitsForClient);
    const asked = await ask(await startProxy({ upstream: upstream.url }), {
      ...way,
      onBytes: (sofar) => (received = sofar),
    });
    expect(asked).toMatchObject({ text: 'Looking now.', calls: [GOOD] });
  });

  test.each([
    ['drops the text beside valid calls', { text: 'Sorry.', calls: [GOOD] }, { text: 'Looking.', calls: [GOOD] }],
    ['gives an answer after a blank line', { text: 'None is free.' }, { text: 'Looking.\n\nNone is free.', calls: [] }],
  ])('that already has text %s of its retry', async (_name, retry, expected) => {
    const upstream = await startUpstream({ reasoning: 'Hm.', text: 'Looking.', calls: [BAD] }, retry);
    const asked = await ask(await startProxy({ upstream: upstream.url }), way);
    expect(asked).toMatchObject(expected);
    expect(asked.received).not.toContain('call_0');
    const ids = eventsIn(asked.received).flatMap((event) => event.id ?? event.response?.id ?? event.message?.id ?? []);
    expect(new Set(ids).size).toBe(1);
  });

  test('that has begun ends in an error that the SDK raises', async () => {
    const upstream = await startUpstream({ text: 'Looking.', calls: [BAD] });
    const asked = await ask(await startProxy({ upstream: upstream.url }), way);
    expect([asked.status, errorIn(asked).code]).toEqual([200, 'wrong_type']);
    expect(asked.error.message).toContain('/guests');
  });

  test('that breaks off delivers none of its calls', async () => {
    const upstream = await startUpstream((response, render) => {
      const events = render({ text: 'Looking.', calls: [GOOD] });
      response
        .writeHead(200, SSE)
        .end(events.slice(0, events.findIndex((event) => event.includes(':2}"')) + 1).join(''));
    });
    const asked = await ask(await startProxy({ upstream: upstream.url }), way);
    expect(errorIn(asked).code).toBe('upstream_unreadable');
    expect(asked.received).not.toContain('call_0');
  });

  test('takes a retry that comes as JSON', async () => {
    const upstream = await startUpstream({ text: 'Looking.', calls: [BAD] }, (response, render, seen) => {
      seen.body.stream = false;
      response.writeHead(200, { 'content-type': 'application/json' }).end(render({ calls: [GOOD] })[0]);
    });
    expect(await ask(await startProxy({ upstream: upstream.url }), way)).toMatchObject({
      text: 'Looking.',
      calls: [GOOD],
    });
  });

  test('ends although the server keeps it open', async () => {
    const upstream = await startUpstream((response, render) =>
      response.writeHead(200, SSE).write(render({ calls: [GOOD] }).join('')),
    );
    expect(await ask(await startProxy({ upstream: upstream.url }), way)).toMatchObject({ calls: [GOOD] });
  });
});
