// What a retry and a recovered call must respect, so that the server accepts them and the client's next turn.
import { describe, expect, test } from 'vitest';
import { chat } from '../../src/protocols/chat/chat.ts';
import { messages } from '../../src/protocols/messages/messages.ts';
import { Json } from '../../src/util/json/json.ts';
import { BAD, GOOD, WAYS } from '../support/clients.ts';
import { play, replacing } from '../support/wire/bend.ts';

const USER = { role: 'user', content: 'A room, please.' };
const PREFILL = { role: 'assistant', content: 'Certainly, ' };
const LEAK = { text: `<tool_call>{"name":"book_room","arguments":${GOOD.arguments}}</tool_call>` };

// The scripted Messages server refuses such ids, as Anthropic does.
test.each(WAYS.filter(({ protocol }) => protocol !== 'messages'))(
  "$protocol: a retry's call has the number of the first attempt's (stream: $stream)",
  async (way) => {
    const numbered = (call: typeof GOOD, n: number) =>
      replacing({ calls: [call] }, /(?<=")call_\d+_0/g, `functions.book_room:${n}`);
    const { received } = await play([numbered(BAD, 4), numbered(GOOD, 5)], way);
    expect(new Set(received.match(/functions\.book_room:\d/g))).toEqual(new Set(['functions.book_room:4']));
  },
);

describe.each([false, true])('stream: %s', (stream) => {
  test("a lifted call goes on with the history's numbers", async () => {
    const id = 'functions.book_room:2';
    const history = [
      USER,
      { role: 'assistant', tool_calls: [{ id, type: 'function', function: GOOD }] },
      { role: 'tool', tool_call_id: id, content: 'Taken.' },
    ];
    const { result } = await play([LEAK], { stream, more: { messages: history } }, { repair: true });
    expect(result.choices[0].message.tool_calls[0].id).toBe('functions.book_room:3');
  });

  test.each([
    ['gemini-3-pro', true],
    ['qwen3', false],
  ])('a lifted call for %s is signed: %s', async (model, isSigned) => {
    const { calls, received } = await play([LEAK], { stream, more: { model } }, { repair: true });
    expect([calls.length, received.includes('skip_thought_signature_validator')]).toEqual([1, isSigned]);
  });

  test('empty reasoning is replayed and delivered', async () => {
    const replies = [BAD, GOOD].map((call) =>
      replacing({ text: 'On it.', calls: [call] }, /"role"/, '"reasoning_content":"",$&'),
    );
    const { bodies, received } = await play(replies, { stream });
    expect(bodies[1].messages[1].reasoning_content).toBe('');
    expect(received).toContain('"reasoning_content":""');
  });
});

test('a retry does not go on with its own feedback', async () => {
  const more = { messages: [USER, PREFILL], continue_final_message: true, add_generation_prompt: false };
  const { bodies } = await play([{ calls: [BAD] }, { calls: [GOOD] }], { more });
  expect(Object.keys(bodies[1]).join()).not.toMatch(/continue_final_message|add_generation_prompt/);
});

test('a marked prefill joins the attempt that went on from it', async () => {
  const more = { messages: [USER, { ...PREFILL, prefix: true }] };
  const { bodies } = await play([{ text: 'one moment.', calls: [BAD] }, { calls: [GOOD] }], { more });
  expect(bodies[1].messages[1]).toEqual({
    ...PREFILL,
    content: 'Certainly, one moment.',
    tool_calls: expect.anything(),
  });
});

test.each([chat, messages])('$name: a request under a grammar has no prefill', (protocol) => {
  const body = protocol.withStructuredOutput(Json.of({ messages: [USER, PREFILL] }), { schema: {}, greedy: false });
  expect(body.get('messages')?.parse()).toEqual([USER]);
});
