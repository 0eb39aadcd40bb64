import { expect, test } from 'vitest';
import type { Choice } from '../../src/core/reply.ts';
import { checkChoice } from '../../src/validation/checks/check.ts';
import { ANSWERS, ARGS, BOOKING, BROKEN, ENVELOPE, HERMES, LEAKS, MARKED, UNCLEAR, UNKNOWN } from '../leaks/samples.ts';
import { call, calling, contextOf, meaning, saying, validRepair } from './support.ts';

const BOOKED = ['book_room', BOOKING];
const qwen = (values: Record<string, string>) => {
  const parameters = Object.entries(values).map(([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`);
  return saying(`<function=send_mail>\n${parameters.join('')}</function>`);
};

test('a leak is one fault with no call, which does not quote the markup', () => {
  expect(checkChoice(saying(HERMES), contextOf())).toEqual([
    { code: 'leaked_call', tool: 'book_room', path: null, message: expect.stringMatching(/^[^<{]*interface[^<{]*$/) },
  ]);
});

test.each(Object.entries(LEAKS))('lifts %s', (_, text) => {
  const repair = validRepair(saying(text));
  expect(meaning(repair)).toEqual([BOOKED]);
  expect(repair?.choice).toMatchObject({ text: '', finish: 'calls' });
});

// An unclosed value would run on into the second call.
test.each(Object.entries(MARKED).filter(([name]) => !/value unclosed|mixed/.test(name)))(
  'lifts two of %s and keeps the text before them',
  (_, text) => {
    const repair = validRepair(saying(`On it.\n${text}\n${text}\n`));
    expect(meaning(repair)).toEqual([BOOKED, BOOKED]);
    expect(repair?.choice.text).toBe('On it.\n');
    expect(new Set(repair?.choice.calls.map(({ id }) => id)).size).toBe(2);
  },
);

test.each([
  `<|python_tag|>${ENVELOPE}; {"name": "list_rooms", "parameters": {}}`,
  `${HERMES}<tool_call>list_rooms</tool_call>`,
  `\`\`\`json\n${ENVELOPE}\n\`\`\`\n\`\`\`python\nlist_rooms()\n\`\`\``,
])('lifts both calls of %j', (text) => {
  expect(meaning(validRepair(saying(text)))).toEqual([BOOKED, ['list_rooms', {}]]);
});

test.each(
  Object.entries({
    ...BROKEN,
    ...UNCLEAR,
    ...ANSWERS,
    'markup after an introduction': `It looks like this:\n${HERMES}`,
    'markup before prose': `${HERMES}\nThat is how it looks.`,
  }),
)('does not lift %s', (_, text) => expect(validRepair(saying(text))).toBeUndefined());

test('untyped values take their types from the schema', () => {
  expect(meaning(validRepair(qwen({ body: ' [1]\n', copy_to: "['a']", urgent: 'True', label: '007' })))).toEqual([
    ['send_mail', { body: ' [1]\n', copy_to: ['a'], urgent: true, label: '007' }],
  ]);
  expect(validRepair(qwen({ body: '', label: '7' }))).toBeUndefined();
});

test("lifts Gemma's nested values", () => {
  const text = '<|tool_call>call:send_mail{body:<|"|>a,"b}<|"|>,files:[{size:1,note:<|"|>c<|"|>}]}<tool_call|>';
  expect(meaning(validRepair(saying(text)))).toEqual([
    ['send_mail', { body: 'a,"b}', files: [{ size: 1, note: 'c' }] }],
  ]);
});

test('lifts a call whose value holds a closing tag', () => {
  const body = 'ends with </tool_call>';
  const text = `<tool_call>${JSON.stringify({ name: 'send_mail', arguments: { body } })}</tool_call>`;
  expect(meaning(validRepair(saying(text)))).toEqual([['send_mail', { body }]]);
  expect(meaning(validRepair(qwen({ body })))).toEqual([['send_mail', { body }]]);
});

test('reasoning counts only where the reply has nothing else', () => {
  const reasoning = `A room, then.\n${HERMES}`;
  const empty = { ...saying('\n'), reasoning };
  expect(checkChoice(empty, contextOf())).toMatchObject([{ code: 'leaked_call' }]);
  expect(validRepair(empty)?.choice).toMatchObject({ reasoning, calls: [{ name: 'book_room', arguments: ARGS }] });
  expect(checkChoice({ ...empty, text: 'Which city?' }, contextOf())).toEqual([]);
  expect(checkChoice({ ...empty, calls: [call('book_room', ARGS)] }, contextOf())).toEqual([]);
});

test('a copy of a real call is removed, not run twice', () => {
  const beside = (text: string) => validRepair({ ...saying(HERMES), calls: [call('book_room', text)] });
  const same = '{"nights":3,"city":"Oslo"}';
  expect(beside(same)?.choice).toMatchObject({ text: '', calls: [call('book_room', same)] });
  expect(beside('{"city":"Oslo"}')).toBeUndefined();
});

test('a draft in reasoning that was left in the text is a leak only if nothing follows', () => {
  const text = `<think>${HERMES}</think>\n`;
  const codes = (choice: Choice) => checkChoice(choice, contextOf()).map(({ code }) => code);
  expect(codes(saying(text))).toEqual(['leaked_call']);
  expect(codes({ ...calling(call('book_room', ARGS)), text })).toEqual([]);
});

test.each([...Object.values(UNKNOWN).slice(0, 3), ENVELOPE])('lifts %j after an announcement', (text) => {
  const repair = validRepair(saying(`Let me book it.\n${text}`));
  expect([repair?.choice.text, meaning(repair)]).toEqual(['Let me book it.\n', [BOOKED]]);
});
