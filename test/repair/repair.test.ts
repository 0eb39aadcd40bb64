import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Call } from '../../src/core/reply.ts';
import { requestWithTools } from '../../src/core/request.ts';
import type { Tool } from '../../src/core/tool.ts';
import { REPAIR_STEPS, repairChoice } from '../../src/recovery/strategies/repair/repair.ts';
import { ARGS, BOOKING, ENVELOPE, REQUEST } from '../leaks/samples.ts';
import { call, calling, contextOf, meaning, validRepair } from './support.ts';

const book = (text: string) => call('book_room', text);
const mail = (text: string) => call('send_mail', text);
const withTools = (...tools: Tool[]) => contextOf({ request: requestWithTools(tools) });

const REPAIRED: [step: string, before: Call, after: Call][] = [
  ['tool_name', call('functions.book_room', ARGS), book(ARGS)],
  ['tool_name', call('Functions/book_room', ARGS), book(ARGS)],
  ['tool_name', call('[TOOL_CALLS]book_room[ARGS]', ARGS), book(ARGS)],
  ['tool_name', call('book_room</tool_call>', ARGS), book(ARGS)],
  ['tool_name', call('assistant<|channel|>commentary to=functions.book_room', ARGS), book(ARGS)],
  ['tool_name', call('book_room</arg_value>', ARGS), book(ARGS)],
  ['tool_name', call('book_room\n</｜DSML｜invoke', ARGS), book(ARGS)],
  ['tool_name', call('BookRoom', ARGS), book(ARGS)],
  ['tool_name', call('book.room<|channel|>commentary', ARGS), book(ARGS)],
  ['tool_name', call('', ARGS, 'functions.book_room:0'), call('book_room', ARGS, 'functions.book_room:0')],
  ['arguments_in_name', call('book_room<arg_key>city</arg_key><arg_value>7</arg_value>', '{}'), book('{"city":"7"}')],
  ['arguments_in_name', call('book_room(city="Oslo")', ''), book('{"city":"Oslo"}')],
  [
    'parallel_wrapper',
    call(
      'multi_tool_use.parallel',
      `{"tool_uses": [{"recipient_name": "functions.book_room", "parameters": ${ARGS}}]}`,
    ),
    book(ARGS),
  ],
  ['code_fence', book(`\`\`\`json\n${ARGS}\n\`\`\``), book(ARGS)],
  ['code_fence', book(`Here it is:\r\n\`\`\`\r\n${ARGS}\r\n\`\`\`\r\n`), book(ARGS)],
  ['double_encoding', book(JSON.stringify(JSON.stringify(ARGS))), book(ARGS)],
  ['repeated_object', book(`${ARGS}\n${ARGS}${ARGS}`), book(ARGS)],
  ['repeated_object', book(`${ARGS}${ARGS.replaceAll(' ', '')}`), book(ARGS)],
  ['trailing_tokens', book(`${ARGS}<end_of_turn>`), book(ARGS)],
  ['trailing_tokens', book(`${ARGS}<|call|>`), book(ARGS)],
  ['trailing_tokens', book(`${ARGS}}\n</tool_call>`), book(ARGS)],
  ['null_arguments', call('list_rooms', 'null'), call('list_rooms', '{}')],
  [
    'python_literals',
    mail(`{'body': 'it\\'s "True", (no)', 'urgent': True, 'copy_to': ('a', 'b'), 'params': {'a': None, 'b': ()}}`),
    mail('{"body": "it\'s \\"True\\", (no)", "urgent": true, "copy_to": ["a", "b"], "params": {"a": null, "b": []}}'),
  ],
  ['python_literals', mail(`{"body": '''a ' b'''}`), mail(`{"body": "a ' b"}`)],
  ['unquoted_keys', mail('{body: "{a: 1}", urgent : true}'), mail('{"body": "{a: 1}", "urgent" : true}')],
  ['raw_newlines', mail('{\n"body": "a\n\tb\\n"}'), mail('{\n"body": "a\\n\\tb\\n"}')],
  ['trailing_comma', mail('{"body": ",}", "copy_to": ["a", ],}'), mail('{"body": ",}", "copy_to": ["a" ]}')],
  ['wrapper_object', book(`{"arguments": {"properties": ${ARGS}}}`), book(ARGS)],
  ['wrapper_object', book(`{"type": "function", "function": ${ENVELOPE}}`), book(ARGS)],
  ['wrapper_object', book(ENVELOPE), book(ARGS)],
  ['wrapper_object', book(`{"input": ${JSON.stringify(ARGS)}}`), book(ARGS)],
  ['key_case', mail('{"Body": "a", "copyTo": []}'), mail('{"body":"a","copy_to":[]}')],
  ['quoted_scalar', book('{"city": "42", "nights": "42"}'), book('{"city": "42", "nights": 42}')],
  ['quoted_scalar', mail('{"body": "", "urgent": "False"}'), mail('{"body": "", "urgent": false}')],
  ['quoted_container', mail(`{"body": "[1]", "copy_to": "['a']"}`), mail('{"body": "[1]", "copy_to": ["a"]}')],
  ['number_for_string', book('{"city": 1.50}'), book('{"city": "1.50"}')],
  ['null_for_optional', book('{"view": null, "city": "Oslo", "nights": null}'), book('{"city": "Oslo"}')],
  ['enum_case', book('{"city": "SEA", "view": "SEA"}'), book('{"city": "SEA", "view": "sea"}')],
  ['null_text', call('set_alarm', '{"sound": "None"}'), call('set_alarm', '{"sound": null}')],
  ['item_wrapper', mail('{"body": "", "copy_to": {"item": ["a", "b"]}}'), mail('{"body": "", "copy_to": ["a", "b"]}')],
  ['item_wrapper', mail('{"body": "", "files": {"item": {"size": 1}}}'), mail('{"body": "", "files": [{"size": 1}]}')],
  ['object_for_list', mail('{"body": "", "files": {"size": 1}}'), mail('{"body": "", "files": [{"size": 1}]}')],
];

describe.each(REPAIRED)('%s on %j', (step, before, after) => {
  test('repairs it', () => expect(validRepair(calling(before))).toEqual({ choice: calling(after), steps: [step] }));
  test('can be switched off', () => expect(validRepair(calling(before), contextOf(), [step])).toBeUndefined());
});

test('every step has a test and a row in the manual', () => {
  const manual = readFileSync(new URL('../../docs/recovery.md', import.meta.url), 'utf8');
  const names = REPAIR_STEPS.map(({ name }) => name);
  expect(names).toEqual(['leaked_call', 'required_call', ...new Set(REPAIRED.map(([step]) => step))]);
  expect(names.filter((name) => !manual.includes(`| \`${name}\` `))).toEqual([]);
});

test.each([
  ['a similar name', call('book_rooms', ARGS)],
  ["another service's namespace", call('hotel.book_room', ARGS)],
  ['two names', call('book_room<|channel|>send_mail', ARGS)],
  ['arguments both in the name and beside it', call('book_room(city="Lima")', ARGS)],
  ['a wrapper that breaks off', call('multi_tool_use.parallel', `{"tool_uses": [${ENVELOPE},`)],
  ['a missing brace', book('{"city": "Oslo"')],
  ['an empty fence', call('list_rooms', '```json\n```')],
  ['inner quotes', mail('{"body": "the "big" room"}')],
  ['an inner apostrophe', mail("{'body': 'it's big'}")],
  ['a backslash that is no escape', mail('{"body": "D:\\rooms\\all"}')],
  ['brackets that are no tuple', mail('{"body": "", "copy_to": ("a")}')],
  ['an expression', book('{"city": "Oslo", "nights": 1 + 2}')],
  ['a repeated key', book('{"city": "Oslo", "city": "Lima"}')],
  ['two different objects', book('{"city": "Oslo"}{"city": "Lima"}')],
  ['members after the end', book('{"city": "Oslo"}, "nights": 3}')],
  ['a wrapper that is an argument', mail('{"params": {"body": "a"}}')],
  ['a wrapper beside another value', book(`{"arguments": ${ARGS}, "nights": 2}`)],
  ["another tool's envelope", book(ENVELOPE.replace('book_room', 'send_mail'))],
  ['a key in two spellings', book('{"city": "Oslo", "City": "Lima"}')],
  ['"007"', book('{"city": "Oslo", "nights": "007"}')],
  ['a fraction', book('{"city": "Oslo", "nights": "3.7"}')],
  ['"yes"', mail('{"body": "", "urgent": "yes"}')],
  ['one value for a list', mail('{"body": "", "copy_to": "a, b"}')],
  ['an object for a string', mail('{"body": {"a": 1}}')],
  ['null for a required argument', book('{"city": null}')],
  ['null in a list', mail('{"body": "", "copy_to": [null]}')],
  ['an invented argument', book('{"city": "Oslo", "pets": null}')],
])('does not guess at %s', (_, invalid) => {
  expect(validRepair(calling(invalid))).toBeUndefined();
});

test('does not choose between names or enum values that differ only in case', () => {
  const schema = { properties: { mode: { enum: ['on', 'ON'] } } };
  const context = withTools({ kind: 'function', name: 'lock', schema }, { kind: 'function', name: 'LOCK' });
  expect(validRepair(calling(call('Lock', '{}')), context)).toBeUndefined();
  expect(validRepair(calling(call('lock', '{"mode": "On"}')), context)).toBeUndefined();
  expect(meaning(validRepair(calling(call('functions.LOCK', '{}')), context))).toEqual([['LOCK', {}]]);
});

test("finds a tool's namespace, but never swaps one for another", () => {
  const context = withTools({ kind: 'function', name: 'find', namespace: 'crm' });
  const found = { ...call('find', '{}'), namespace: 'crm' };
  expect(validRepair(calling(call('crm.find', '{}')), context)?.choice.calls).toEqual([found]);
  expect(validRepair(calling({ ...found, namespace: 'billing' }), context)).toBeUndefined();
});

test('does not drop the entry of a map whose value is null', () => {
  const schema = { properties: { set: { additionalProperties: { type: 'string' } } } };
  const context = withTools({ kind: 'function', name: 'env', schema });
  expect(validRepair(calling(call('env', '{"set": {"DEBUG": null}}')), context)).toBeUndefined();
});

test('leaves a name alone that may be declared upstream', () => {
  const context = contextOf({ request: { ...REQUEST, moreToolsUpstream: true } });
  expect(repairChoice(calling(call('BookRoom', ARGS)), context, [])).toBeUndefined();
});

test('joins steps, and keeps the bytes of what needs no repair', () => {
  const before = `{'body': "\\u00e9", 'label': 9007199254740993, 'files': '[{"size": "18014398509481985", "note": null}]',}`;
  expect(validRepair(calling(mail(before)))).toEqual({
    choice: calling(mail('{"body": "\\u00e9", "label": 9007199254740993, "files": [{"size": 18014398509481985}]}')),
    steps: ['python_literals', 'trailing_comma', 'quoted_container', 'quoted_scalar', 'null_for_optional'],
  });
});

test('keeps ids, signatures and valid siblings, and does not change its input', () => {
  const opaque = { signature: 's' };
  const uses = `{"tool_uses": [${ENVELOPE}, {"recipient_name": "functions.list_rooms", "parameters": {}}]}`;
  const choice = calling(book(ARGS), { ...call('multi_tool_use.parallel', uses, 'c2'), opaque });
  const copy = structuredClone(choice);
  expect(validRepair(choice)?.choice.calls).toEqual([
    book(ARGS),
    { ...call('book_room', ARGS, 'c2'), opaque },
    call('list_rooms', '{}', expect.stringMatching(/^[a-zA-Z0-9]{9}$/)),
  ]);
  expect(choice).toEqual(copy);
});

test('repairs every item of a long list', () => {
  const files = (size: unknown) => ({ body: '', files: Array.from({ length: 5000 }, () => ({ size })) });
  expect(meaning(validRepair(calling(mail(JSON.stringify(files('1'))))))).toEqual([['send_mail', files(1)]]);
});

test('does nothing to a cut reply', () => {
  const choice = calling(book('{"city": "Oslo", "nights": "3"}'));
  const spent = contextOf({ request: { ...REQUEST, maxTokens: 9 }, usage: { input: 1, output: 9 } });
  expect(meaning(validRepair(choice))).toEqual([['book_room', BOOKING]]);
  expect(repairChoice({ ...choice, finish: 'cut' }, contextOf(), [])).toBeUndefined();
  expect(repairChoice(choice, spent, [])).toBeUndefined();
});
