import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Round } from '../../src/core/request.ts';
import { readRequest } from '../../src/protocols/chat/request.ts';
import { Json } from '../../src/util/json/json.ts';

/** Few ids, so that they repeat within a round and across rounds, as they do on some servers. */
const id = fc.constantFrom('a', 'b', 'c');
const message = fc.oneof(
  { arbitrary: fc.record({ callIds: fc.array(id, { maxLength: 3 }) }), weight: 4 },
  { arbitrary: fc.record({ answers: id }), weight: 8 },
  { arbitrary: fc.constant({ isUser: true }), weight: 1 },
);
type Message = { callIds?: string[]; answers?: string; isUser?: boolean };

function written({ callIds, answers }: Message, at: number): object {
  if (answers) return { role: 'tool', tool_call_id: answers, content: `result ${at}` };
  if (!callIds) return { role: 'user', content: `question ${at}` };
  const calls = callIds.map((id, index) => ({ id, function: { name: `call_${at}_${index}`, arguments: '{}' } }));
  return { role: 'assistant', tool_calls: calls };
}

/** Reads from the start: an answer goes to the first unanswered call with its id in the latest round that has the id. */
function expectedRounds(messages: Message[]) {
  let rounds: { id: string; name: string; result?: string }[][] = [];
  let isNewRound = true;
  for (const [at, { callIds = [], answers, isUser }] of messages.entries()) {
    if (isUser) rounds = [];
    if (isUser || answers) isNewRound = true;
    const round = rounds.findLast((steps) => steps.some(({ id }) => id === answers));
    const step = round?.find(({ id, result }) => id === answers && !result);
    if (step) step.result = `result ${at}`;
    for (const [index, id] of callIds.entries()) {
      if (isNewRound) rounds.push([]);
      isNewRound = false;
      rounds.at(-1)?.push({ id, name: `call_${at}_${index}` });
    }
  }
  return rounds;
}

test("the user's text is that of the text parts, whatever stands between them", () => {
  const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA', text: 'no' } };
  const content = [{ type: 'text', text: 'What is ' }, image, null, 'stray', ['x'], { text: '"this"?' }];
  const { userText } = readRequest(Json.of({ messages: [{ role: 'user', content }] })).turn();
  expect(userText).toBe('What is "this"?');
});

test('rounds pair calls with their results alike, in whatever order they are read', () => {
  const read = (round: Round) => round().map(({ call: { id, name }, result }) => ({ id, name, result: result?.() }));
  fc.assert(
    fc.property(fc.array(message, { maxLength: 30, size: 'max' }), fc.nat(), (messages: Message[], pick) => {
      const { rounds } = readRequest(Json.of({ model: 'm', messages: messages.map(written) })).turn();
      rounds[pick % rounds.length]?.();
      expect(rounds.map(read)).toEqual(expectedRounds(messages));
    }),
    { numRuns: 500 },
  );
});
