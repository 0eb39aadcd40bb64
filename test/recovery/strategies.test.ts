import { describe, expect, test } from 'vitest';
import { BAD, errorIn, GOOD, WAYS } from '../support/clients.ts';
import { json, startUpstream } from '../support/upstream.ts';
import { calling, recover } from './support.ts';

const bad = { calls: [BAD] };
const good = { calls: [GOOD] };
const strategiesOf = ({ done }: Awaited<ReturnType<typeof recover>>) =>
  done.attempts.slice(1).map(({ strategy }) => strategy);

test('a slip is repaired by default, with no further request', async () => {
  const { asked, done, bodies } = await recover({ first: calling('book_room', { room: 'attic', guests: '2' }) });
  expect([asked.calls, done.outcome, bodies.length]).toEqual([[GOOD], 'repaired', 1]);
});

test('strategies run in order, and the last repeats until retries is spent', async () => {
  const result = await recover({ first: bad, later: bad }, {}, { recovery: ['resample', 'feedback'], retries: 3 });
  expect(strategiesOf(result)).toEqual(['resample', 'feedback', 'feedback']);
  expect(result.upstream.requests[1]?.text).toBe(result.upstream.requests[0]?.text);
  expect(errorIn(result.asked)).toMatchObject({ type: 'invalid_tool_call', attempts: 4 });
});

test('where the last strategy does not apply, the one before it repeats', async () => {
  const cut = { ...bad, cut: true };
  const result = await recover({ first: cut, later: cut }, {}, { recovery: ['feedback', 'regenerate'] });
  expect(strategiesOf(result)).toEqual(['feedback', 'feedback']);
});

describe.each(WAYS)('fallback over $protocol, stream $stream', (way) => {
  test("asks another model on the request's own server", async () => {
    const { asked, bodies } = await recover({ first: bad, later: good }, way, {
      recovery: ['fallback'],
      fallback: 'larger',
    });
    expect(asked.calls).toEqual([GOOD]);
    expect(bodies[1]).toEqual({ ...bodies[0], model: 'larger' });
  });

  test("gives another server none of the client's credentials, and the client none of its reasoning", async () => {
    const other = await startUpstream({ ...good, reasoning: 'foreign thoughts' });
    const asking = { ...way, headers: { cookie: 'sk-client', 'x-team-token': 'sk-client' } };
    const fallback = { model: 'larger', upstream: { url: other.url, apiKey: 'sk-other' } };
    const { asked } = await recover({ first: { text: 'Booking.', ...bad } }, asking, {
      recovery: ['fallback'],
      fallback,
    });
    expect([asked.text, asked.calls]).toEqual(['Booking.', [GOOD]]);
    expect(asked.received).not.toContain('foreign thoughts');
    expect(JSON.stringify(other.requests[0]?.headers)).toMatch(/^(?!.*sk-client).*sk-other/);
  });

  test("delivers another server's plain answer after the text that the client has", async () => {
    const other = await startUpstream({ text: 'It is full.' });
    const settings = { recovery: ['fallback' as const], fallback: { upstream: other.url } };
    const { asked } = await recover({ first: { text: 'Booking.', ...bad } }, way, settings);
    expect([asked.text, asked.calls]).toEqual(['Booking.\n\nIt is full.', []]);
    expect(other.requests[0]?.headers.authorization).toBeUndefined();
  });
});

const USER = { role: 'user', content: 'Go on.' };

test.each([
  [
    'chat',
    { messages: [USER, { role: 'assistant', content: 'Hm.', reasoning_details: [{ signature: 'sealed-1' }] }, USER] },
  ],
  [
    'messages',
    {
      messages: [
        USER,
        {
          role: 'assistant',
          content: [
            { type: 'redacted_thinking', data: 'sealed-1' },
            { type: 'text', text: 'Hm.' },
          ],
        },
        USER,
      ],
    },
  ],
  [
    'responses',
    {
      input: [
        USER,
        { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'sealed-1' },
        { role: 'assistant', content: 'Hm.' },
        USER,
      ],
    },
  ],
] as const)('signed reasoning in a %s history does not go to another server', async (protocol, more) => {
  const other = await startUpstream(good);
  const { asked } = await recover(
    { first: bad },
    { protocol, more },
    { recovery: ['fallback'], fallback: { upstream: other.url } },
  );
  expect(asked.calls).toEqual([GOOD]);
  expect(other.requests[0]?.text).toMatch(/^(?!.*sealed-1).*Hm\./);
});

describe.each(WAYS)('a suspect reply over $protocol, stream $stream', (way) => {
  const settings = { recovery: ['feedback' as const], nudge: true };
  const announcement = { text: 'Let me book that:' };

  test('is replaced by the call that a further attempt makes', async () => {
    for (const first of [{}, announcement]) {
      const { asked, proxy } = await recover({ first, later: good }, way, settings);
      expect(asked.calls).toEqual([GOOD]);
      expect(proxy.log.map(({ event }) => event)).toContain('reply_suspected');
    }
  });

  test('is delivered once if the model stands by it', async () => {
    const { asked, done } = await recover({ first: announcement, later: announcement }, way, settings);
    expect([asked.text, done.outcome, done.attempts.length]).toEqual([announcement.text, 'passed', 2]);
    expect(done.attempts[0]).toMatchObject({ delivered: true, suspicions: [{ code: 'missing_call' }] });
  });

  test.each([
    ['are invalid', bad],
    ['fail', json({ error: { message: 'overloaded' } }, 503)],
  ])('is delivered, and no error, if further attempts %s', async (_, later) => {
    const { asked } = await recover({ first: announcement, later }, way, settings);
    expect([asked.error, asked.text, asked.calls]).toEqual([undefined, announcement.text, []]);
  });

  test('gets every attempt if it is empty', async () => {
    const { asked, done } = await recover({ first: {}, later: {} }, way, settings);
    expect([asked.error, done.ending, done.attempts.length]).toEqual([undefined, 'empty', 3]);
  });
});

test.each([
  ['an announcement, without nudge', { text: 'Let me book that:' }, {}, {}],
  ['an offer', { text: 'Booked. Let me know if you need more.' }, {}, { nudge: true }],
  ['a question', { text: 'I will book it. Which room?' }, {}, { nudge: true }],
  ['an empty reply under tool_choice none', {}, { tool_choice: 'none' }, {}],
  ['an empty reply to a request for one token', {}, { max_tokens: 1 }, {}],
  ['an empty reply that is ignored', {}, {}, { ignore: [{ code: 'empty_reply' }] }],
])('%s is not asked for again', async (_, first, more, settings) => {
  expect((await recover({ first }, { more }, settings)).bodies).toHaveLength(1);
});

describe.each(WAYS)('a call that quotes the feedback, over $protocol, stream $stream', (way) => {
  const note = 'Error: the last reply could not be used.';
  const later = calling('book_room', { room: 'attic', guests: 2, note });
  const settings = { recovery: ['feedback' as const] };

  test('is dropped, and the client hears of the first fault', async () => {
    const { asked, done } = await recover({ first: bad, later }, way, settings);
    expect([asked.calls, done.outcome, done.attempts[1]?.dropped]).toEqual([[], 'rejected', 'unsupported_value']);
  });

  test('is delivered if the user wrote those words', async () => {
    const { calls } = await recover({ first: bad, later }, { ...way, question: `Note this: ${note}` }, settings);
    expect(calls).toEqual([['book_room', { room: 'attic', guests: 2, note }]]);
  });
});
