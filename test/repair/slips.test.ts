import { expect, test } from 'vitest';
import { ARGS, BOOKING } from '../leaks/samples.ts';
import { call, calling, meaning, validRepair } from './support.ts';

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
