import { describe, expect, test } from 'vitest';
import { requestWithTools } from '../../src/core/request.ts';
import { findLeak, LeakDetector } from '../../src/validation/leaks/detector.ts';
import {
  ANSWERS,
  ARGS,
  BROKEN,
  ENVELOPE,
  HERMES,
  LEAKS,
  MARKED,
  REQUEST,
  STRIPPED,
  UNCLEAR,
  UNKNOWN,
} from './samples.ts';

const startOf = (text: string, request = REQUEST) => findLeak(text, request)?.start;

/** What is still held after `text`. */
function heldAfter(text: string, request = REQUEST): string {
  const detector = new LeakDetector(request);
  for (const character of text) detector.push(character);
  return text.slice(detector.safe);
}

describe('a leak', () => {
  test.each(Object.entries({ ...LEAKS, ...BROKEN }))('is found as %s', (_, text) => {
    expect(startOf(text)).toBe(0);
  });

  test.each(Object.entries(MARKED))('is found inside a line as %s', (_, text) => {
    expect(startOf(`One moment. ${text}`)).toBe(12);
  });

  test.each(Object.entries(STRIPPED))('is found on its own line as %s', (_, text) => {
    expect(startOf(`One moment.\n${text}`)).toBe(12);
  });

  test.each(Object.entries(UNKNOWN))('is a fault as a whole message in %s, and a suspicion after text', (_, text) => {
    expect(findLeak(text, REQUEST)).toMatchObject({ start: 0, suspected: false, tool: 'book_room' });
    expect(findLeak(`It may be free.\n${text}`, REQUEST)).toMatchObject({ start: 16, suspected: true });
    expect(startOf(`For example:\n${text}`)).toBeUndefined();
    expect(startOf(`${text}\n\nThat books it.`)).toBeUndefined();
  });

  test.each(Object.entries(UNCLEAR))('is only suspected in %s', (_, text) => {
    expect(findLeak(text, REQUEST)).toMatchObject({ suspected: true });
  });

  test('is found in Harmony whose channels were run together', () => {
    const before = 'analysisWe need a room.assistantcommentary to';
    expect(startOf(`${before}=functions.book_room json${ARGS}`)).toBe(before.length);
  });

  test.each([
    'Run `ls` first. ',
    '1. Book it.',
    'A stray ` tick.\n',
    'A stray ` tick.\n\n',
    'Three ``` ticks open a fence.\n',
    'It is 5" wide, or "small". ',
    '```sh\nls\n```\n',
    '```sh\nls\n```',
    '```ls``` lists. ',
    '> A quote.\n\n',
    '| a | b |\n\n',
    '<pre><code>ls</code></pre>\n',
    'Use a <code> tag.\n\n',
    '```markdown\n# Rooms\n```\n',
    'The <tool_call> tag is next. ',
    'Like `<function=book_room>{}`. So: ',
    '{"arguments": {"never": "closed" ',
  ])('is found after %j', (before) => {
    expect(startOf(before + HERMES)).toBe(before.length);
  });

  test('may be the whole message after reasoning that was left in the text', () => {
    const reasoning = '<think>A room, then.</think>';
    expect(startOf(`${reasoning}\n\n${ENVELOPE}`)).toBe(reasoning.length);
  });

  test('is found after a fence, though one of its values holds a fence', () => {
    const before = '```\nls\n```\n';
    const text = '<function=send_mail>\n<parameter=body>\n```\nls\n```\n</parameter>\n</function>';
    expect(startOf(before + text)).toBe(before.length);
  });

  test('starts at a bare call, not at markup inside its arguments', () => {
    expect(startOf("send_mail(body='<function=list_rooms>{}')")).toBe(0);
  });
});

describe('no leak', () => {
  test.each(Object.entries(ANSWERS))('is found in %s', (_, text) => {
    expect(startOf(text)).toBeUndefined();
  });

  test.each([
    ['offers no tools', requestWithTools([])],
    ['forbids calls', { ...REQUEST, toolChoice: { mode: 'none', parallel: true } } as const],
  ])('is found, and nothing held, where the request %s', (_, request) => {
    expect(startOf(HERMES, request)).toBeUndefined();
    expect(heldAfter(HERMES, request)).toBe('');
  });

  test('is found in JSON that was asked for, though markup still is one', () => {
    const request = { ...REQUEST, wantsJson: true };
    expect(startOf(ENVELOPE, request)).toBeUndefined();
    expect(startOf(HERMES, request)).toBe(0);
  });
});

test.each([
  ['Al', ''],
  ['I am going to', ''],
  ['book', 'book'],
  ['books', ''],
  ['If a <', '<'],
  ['If a < ', ''],
  ['The <tool_call> tag', '<tool_call> tag'],
  ['The <tool_call> tag o', ''],
  ['{"cities":', ''],
  ['{"name": "Oslo"', ''],
  ['[1', ''],
  ['```python\nim', ''],
  ['```\nx\n<tool_call>{"name":', ''],
  [`${ENVELOPE}\n`, `${ENVELOPE}\n`],
  [`${ENVELOPE}\nS`, ''],
  ['Write `<function=book_room>{}', '<function=book_room>{}'],
  ['Write `<function=book_room>{}` ', ''],
])('after %j a stream holds %j', (text, held) => {
  expect(heldAfter(text)).toBe(held);
});

test.each([
  '<|end|>',
  'call ',
  'Action:\n',
  '{"thought":[',
  '<',
  '[',
  '{',
  '`',
  ' ',
  '<tool_call>',
  '{"arguments":',
  '`<function=a><parameter=b>` ',
])('a long run of %j is no leak', (unit) => {
  const detector = new LeakDetector(REQUEST);
  for (let count = 0; count < 5000; count++) detector.push(unit);
  expect(detector.end()).toBeUndefined();
});

test('a declared name is recognised in the styles that repair accepts, but not as a word of a sentence', () => {
  for (const name of ['book.room', 'book\\_room', 'bookRoom']) expect(startOf(`${name}(city="Oslo")`)).toBe(0);
  expect(startOf('Book_room(city="Oslo")')).toBeUndefined();
  expect(startOf('After <tool_call> list_rooms.')).toBeUndefined();
});

test.each([
  '```js\nfetch("https://example.com");\n```',
  '```ts\nsearch({ query: "rooms" });\n```',
  '```python\nprint("hello")\n```',
  'print("hello")',
  'print(end="")',
  'search()',
  'Close it with\nsearch(pattern, text)',
  '<search></search>',
  'search: {"hits": 3}',
  'search\nquery: the words to find',
])('%j is no call to a tool that is named like a word', (text) => {
  const schema = { properties: { query: { type: 'string' } } };
  const request = requestWithTools(['fetch', 'search', 'print'].map((name) => ({ kind: 'function', name, schema })));
  expect(startOf(text, request)).toBeUndefined();
  expect(startOf('search(query="rooms")', request)).toBe(0);
});

test('HTML that is named like a tool and its argument is no fault', () => {
  const tools = [{ name: 'search', kind: 'function' as const, schema: { properties: { q: { type: 'string' } } } }];
  const html = '<search>\n<form action="/find"><input name="q"></form>\n</search>';
  expect(findLeak(html, requestWithTools(tools))).toMatchObject({ suspected: true, mayBeExample: true });
});
