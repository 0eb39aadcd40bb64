import { expect, test } from 'vitest';
import { requestWithTools } from '../../src/core/request.ts';
import type { Tool } from '../../src/core/tool.ts';
import { ARGS, BOOKING, ENVELOPE, TOOLS } from '../leaks/samples.ts';
import { contextOf, meaning, saying, validRepair } from './support.ts';

const taking = (name: string, key: string): Tool => ({
  kind: 'function',
  name,
  schema: { type: 'object', properties: { [key]: { type: 'string' } }, required: [key] },
});

function lifted(text: string, more: Tool[] = [], mode: 'required' | 'auto' = 'required') {
  const request = { ...requestWithTools([...TOOLS, ...more]), toolChoice: { mode, parallel: true } };
  return meaning(validRepair(saying(text), contextOf({ request })));
}

test.each([
  `Action:\n${ENVELOPE}`,
  `Thought: a room, for example in Oslo.\n\nAction:\n\`\`\`json\n${ENVELOPE}\n\`\`\``,
  `Action:\n${ENVELOPE}\nThat should do it.`,
  `Calling tools:\n[{'id': 'c1', 'type': 'function', 'function': {'name': 'book_room', 'arguments': ${ARGS}}}]`,
  ARGS,
])('lifts %j when a call is required', (text) => {
  expect(lifted(text)).toEqual([['book_room', BOOKING]]);
});

test("lifts smolagents' calls with no arguments, and with one that has no name", () => {
  expect(lifted('Action:\n{"name": "list_rooms"}')).toEqual([['list_rooms', {}]]);
  expect(lifted('Action:\n{"name": "final_answer", "arguments": "42"}', [taking('final_answer', 'answer')])).toEqual([
    ['final_answer', { answer: '42' }],
  ]);
});

test.each([
  '{"city": "Oslo"}',
  '```json\n{"city": "Oslo"}\n```',
  'Here it is:\n```json\n{"city": "Oslo"}\n```\nEnjoy.',
])("lifts %j into pydantic-ai's output tool, only when a call is required", (text) => {
  const output = [taking('final_result', 'city')];
  expect(lifted(text, output)).toEqual([['final_result', { city: 'Oslo' }]]);
  expect(lifted(text, output, 'auto')).toBeUndefined();
});

test.each([
  ['two tools fit', '{"city": "Oslo"}', [taking('find_city', 'city')]],
  ['prose is beside the arguments of an ordinary tool', `I would need ${ARGS} from you.`, []],
  ['a key is not declared', '{"body": "Hello", "draft": true}', []],
  ['a second call is cut', `Action:\n${ENVELOPE}\nThen {"name": "send`, []],
  ['the JSON is one value in markup', `<function=send_mail><parameter=body>${ENVELOPE}`, []],
])('lifts nothing if %s', (_, text, more) => {
  expect(lifted(text, more)).toBeUndefined();
});
