import { expect, test } from 'vitest';
import { requestWithTools } from '../../src/core/request.ts';
import { ARGS, BOOKING } from '../leaks/samples.ts';
import { call, calling, contextOf, meaning, validRepair } from './support.ts';

const repaired = (name: string, text: string) => meaning(validRepair(calling(call(name, text))))?.[0];

test.each([
  `{"object": ${ARGS}}`,
  `{"object": {"object": {"object": ${ARGS}}}}`,
  `{"request": {"arguments": ${JSON.stringify(ARGS)}}}`,
  '{"booking": {"City": "Oslo", "nights": "3"}}',
])('unwraps %s', (text) => {
  expect(repaired('book_room', text)).toEqual(['book_room', BOOKING]);
});

test.each([
  ['book_room', `{"object": ${ARGS}, "dry_run": true}`],
  ['send_mail', '{"draft": {"body": "Hello", "send": false}}'],
  ['send_mail', '{"params": {"body": "Hello"}}'],
])('does not unwrap %s with %s', (name, text) => {
  expect(repaired(name, text)).toBeUndefined();
});

test('the text null is left out where no string fits, and kept where one does', () => {
  expect(repaired('book_room', '{"city": "None", "view": "null", "nights": "None"}')).toEqual([
    'book_room',
    { city: 'None' },
  ]);
  expect(repaired('book_room', '{"city": "Oslo", "view": "none"}')).toBeUndefined();
});

test.each(['{}', '{"0": {"size": 1}}', '{"list": [{"size": 1}]}'])('does not put %s into a list', (files) => {
  expect(repaired('send_mail', `{"body": "", "files": ${files}}`)).toBeUndefined();
});

test('an object whose own property is named item is one item of the list', () => {
  const schema = { properties: { lines: { type: 'array', items: { properties: { item: { type: 'string' } } } } } };
  const context = contextOf({ request: requestWithTools([{ kind: 'function', name: 'order', schema }]) });
  const repair = validRepair(calling(call('order', '{"lines": {"item": "tea"}}')), context);
  expect(meaning(repair)).toEqual([['order', { lines: [{ item: 'tea' }] }]]);
});

test('arguments that are past a limit are not repaired', () => {
  expect(repaired('functions.send_mail', `{"params": ${'['.repeat(300)}${']'.repeat(300)}}`)).toBeUndefined();
});
