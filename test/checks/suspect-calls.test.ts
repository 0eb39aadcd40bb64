import { expect, test } from 'vitest';
import type { Call } from '../../src/core/reply.ts';
import { checkChoice } from '../../src/validation/checks/check.ts';
import { ARGS, HERMES, REQUEST } from '../leaks/samples.ts';
import { call, calling, contextOf } from '../repair/support.ts';

const findings = (calls: Call[], context = contextOf()) => checkChoice(calling(...calls), context);
const mail = (body: string) => call('send_mail', JSON.stringify({ body }));

test('ten equal calls are suspect, however they are spaced, and nine are not', () => {
  const copies = Array.from({ length: 10 }, (_, index) => call('book_room', ARGS + ' '.repeat(index)));
  expect(findings([mail('a'), ...copies])).toMatchObject([{ code: 'duplicate_calls', call: 2, suspected: true }]);
  expect(findings([mail('a'), ...copies.slice(1)])).toEqual([]);
});

test.each([
  'Oslo<|"|>',
  '<|"|>Oslo<|"|>',
  '<escape>Oslo',
  'Oslo<|"|>}<tool_call|>',
  'Oslo<|call|>',
  'Oslo</arg_value>',
  '<arg_value>Oslo',
  'Oslo\n</parameter>\n</function>\n</tool_call>\n',
  'Oslo</body>\n</invoke>',
  'Oslo</｜DSML｜parameter>',
  'Oslo<｜tool▁call▁end｜>',
  'Oslo</body>\n<parameter name="urgent">true',
  'Troms\0f8',
])('the value %j is suspect', (body) => {
  const suspicion = [{ code: 'corrupt_argument', path: '/body', call: 0, suspected: true }];
  expect(findings([mail(body)])).toMatchObject(suspicion);
  // Servers that are written in Go escape the brackets.
  expect(findings([call('send_mail', mail(body).arguments.replaceAll('>', '\\u003e'))])).toMatchObject(suspicion);
});

test.each([
  HERMES,
  'A call ends with </tool_call>',
  '<|"|> is how Gemma quotes.',
  'Strip </invoke> and <|"|> first.',
  '<invoke name="a">\n<parameter name="b">1</parameter>\n<parameter name="c">2</parameter>\n</invoke>',
  '    <type>int</type>\n  </parameter>',
  '<|start|>assistant<|message|>{{ call }}<|call|>',
  '<html><body>Hello</body></html>',
  'one\0two\0face\0',
  '\x01\0ff',
])('the value %j is not', (body) => {
  expect(findings([mail(body)])).toEqual([]);
});

test('markup that the user wrote is not suspect', () => {
  const request = { ...REQUEST, turn: () => ({ userText: 'Mail me </invoke>', rounds: [], partial: false }) };
  expect(findings([mail('</invoke>')], contextOf({ request }))).toEqual([]);
});
