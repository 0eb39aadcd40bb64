import { describe, expect, test } from 'vitest';
import type { Call, Choice } from '../../src/core/reply.ts';
import { type ModelRequest, requestWithTools, type ToolChoice } from '../../src/core/request.ts';
import type { Tool } from '../../src/core/tool.ts';
import { type CheckContext, checkChoice } from '../../src/validation/checks/check.ts';
import { HERMES } from '../leaks/samples.ts';
import { DEFAULTS, object, times } from '../schema/probe.ts';

const TOOLS: Tool[] = [
  { kind: 'function', name: 'clock_now' },
  {
    kind: 'function',
    name: 'stock_check',
    schema: object({ sku: { type: 'string' }, tags: { items: { type: 'string' } } }, { required: ['sku'] }),
  },
];

const call = (name: string, text = '{}', more?: Partial<Call>): Call => ({
  kind: 'function',
  id: 'a',
  name,
  arguments: text,
  ...more,
});
const stock = (text: string) => call('stock_check', text);
const GOOD = stock('{"sku":"A"}');
const CLOCK = call('clock_now');

function check(
  calls: Call[],
  request?: Partial<ModelRequest>,
  choice?: Partial<Choice>,
  context?: Partial<CheckContext>,
) {
  return checkChoice(
    { text: '', reasoning: '', calls, finish: calls.length > 0 ? 'calls' : 'stop', ...choice },
    {
      request: { ...requestWithTools(TOOLS), ...request },
      choices: 1,
      options: DEFAULTS,
      ...context,
    },
  );
}
const codes = (...args: Parameters<typeof check>) => check(...args).map(({ code }) => code);
const message = (...args: Parameters<typeof check>) =>
  check(...args)
    .map((finding) => finding.message)
    .join('\n');
const choosing = (choice: Partial<ToolChoice>) => ({
  toolChoice: { mode: 'auto' as const, parallel: true, ...choice },
});

test('a finding names its call, its argument and the piece of the schema', () => {
  expect(check([GOOD, CLOCK, stock('{"sku":7}')])).toEqual([
    {
      code: 'wrong_type',
      tool: 'stock_check',
      call: 2,
      path: '/sku',
      schemaPath: '/properties/sku/type',
      message: '/sku must be a string, got the number 7',
    },
  ]);
});

describe('unknown_tool', () => {
  test('lists the nearest name first, and allows an answer unless a call is required', () => {
    const listed = 'there is no tool named "stockCheck"; the tools are "stock_check", "clock_now"';
    expect(message([call('stockCheck', '{')])).toBe(`${listed}; if none of them fits, answer in plain text`);
    expect(message([call('stockCheck')], choosing({ mode: 'required' }))).toBe(listed);
    expect(message([GOOD], { tools: [] })).toMatch(/no tools are available/);
  });

  test('stays short among many tools and for a long name', () => {
    const tools = times(2000, (n): Tool => ({ kind: 'function', name: `tool_${n}` }));
    expect(JSON.stringify(check([call('x'.repeat(100_000))], { tools })).length).toBeLessThan(1200);
  });

  test('tells namespaces apart', () => {
    const tools: Tool[] = [{ kind: 'function', name: 'find', namespace: 'crm' }];
    expect(check([call('find', '{}', { namespace: 'crm' })], { tools })).toEqual([]);
    expect(message([call('find')], { tools })).toMatch(/"find" is declared in the namespace "crm"/);
  });

  test('is no fault where tools are stored upstream, but broken JSON still is', () => {
    expect(codes([call('other'), call('other', '{')], { moreToolsUpstream: true })).toEqual(['malformed_arguments']);
  });

  test('a call of another kind does not escape the schema', () => {
    const tools: Tool[] = [...TOOLS, { kind: 'freeform', name: 'run' }, { kind: 'builtin', name: 'shell' }];
    const as = (kind: Call['kind'], name: string, text: string) => codes([call(name, text, { kind })], { tools });
    expect(as('freeform', 'stock_check', '{}')).toEqual(['unknown_tool']);
    expect(as('builtin', 'stock_check', '{}')).toEqual(['missing_argument']);
    expect(as('function', 'run', '{}')).toEqual(['unknown_tool']);
    expect([...as('freeform', 'run', 'print(1)'), ...as('builtin', 'shell', 'ls')]).toEqual([]);
  });

  test('tools of two kinds may share a name', () => {
    const tools: Tool[] = [{ kind: 'freeform', name: 'stock_check' }, ...TOOLS];
    expect(codes([stock('{}'), call('stock_check', 'A', { kind: 'freeform' })], { tools })).toEqual([
      'missing_argument',
    ]);
  });
});

describe('malformed_arguments', () => {
  test.each([
    ['{"sku": "A', 'it ends where a closing quote should follow (after `{"sku": "A`)'],
    ["{'sku': 'A'}", "(after `{`, at `'sku': 'A'}`); JSON puts strings and keys in double quotes"],
    ['{"sku": None}', 'JSON writes true, false and null'],
    ['```json\n{}\n```', 'no code fence'],
    ['{"sku":"A"}{"sku":"B"}', 'more text follows the value (after `{"sku":"A"}`, at `{"sku":"B"}`)'],
    ['{"sku":"a\nb"}', 'must be escaped (after `{"sku":"a`, at `⏎b"}`)'],
    [
      `{"sku":"${'库'.repeat(5000)}" x${'存'.repeat(5000)}`,
      `(after \`…${'库'.repeat(12)}" \`, at \`x${'存'.repeat(6)}…\`)`,
    ],
    ['["A"]', 'must be a JSON object, got the array ["A"]'],
    ['"{\\"sku\\":\\"A\\"}"', 'not a string that holds it'],
    ['{"sku":"A","tags":[{"a":1,"\\u0061":2}]}', '/tags/0/a is given more than once'],
  ])('explains mistake %#', (text, words) => {
    expect(check([stock(text)])).toMatchObject([
      { code: 'malformed_arguments', path: null, message: expect.stringContaining(words) },
    ]);
  });

  test('empty text is an empty object', () => {
    expect(codes([call('clock_now', ' \n'), stock('')])).toEqual(['missing_argument']);
  });
});

describe('truncated_call', () => {
  const used = (output: number, choices = 1) =>
    codes([GOOD], { maxTokens: 10 }, {}, { usage: { input: 1, output }, choices });

  test('falls on the last call, and hides what that call lacks', () => {
    expect(check([GOOD, stock('{"sk')], {}, { finish: 'cut' })).toMatchObject([
      { code: 'truncated_call', call: 1, message: expect.stringContaining('smaller pieces') },
    ]);
  });

  test('is told by the token count, which choices share', () => {
    expect([used(9), used(10), used(19, 2), used(20, 2)]).toEqual([[], ['truncated_call'], [], ['truncated_call']]);
  });

  test('is not said of an answer', () => {
    expect(check([], {}, { text: 'It was', finish: 'cut' })).toEqual([]);
  });
});

describe('tool_choice_violated', () => {
  test.each<[Partial<ToolChoice>, Call[], number | undefined, string]>([
    [{ mode: 'none' }, [GOOD], 0, 'no tool may be called'],
    [
      { mode: 'required' },
      [],
      undefined,
      'a tool call is required, and the reply has none; call one of "clock_now", "stock_check"',
    ],
    [{ mode: 'required', names: ['stock_check'] }, [GOOD, CLOCK], 1, 'call "stock_check"'],
    [{ names: ['stock_check'] }, [CLOCK], 0, 'call "stock_check", or answer in plain text'],
    [{ parallel: false }, [GOOD, CLOCK], 1, 'only one call is allowed in a reply, got 2'],
  ])('under %j', (choice, calls, position, words) => {
    expect(check(calls, choosing(choice)).map(({ code, call, message }) => [code, call, message])).toEqual([
      ['tool_choice_violated', position, expect.stringContaining(words)],
    ]);
  });

  test("a call that the server ran counts, unless one of the client's tools was named", () => {
    const searched = { text: 'Found it.', serverCalls: ['web_search'] };
    expect(codes([], choosing({ mode: 'required' }), searched)).toEqual([]);
    expect(codes([], choosing({ mode: 'required', names: ['clock_now'] }), searched)).toEqual(['tool_choice_violated']);
  });
});

test('unparsed_call is a call that the server lost or could not read', () => {
  expect(codes([], {}, { finish: 'calls', text: '\n' })).toEqual(['unparsed_call']);
  expect(codes([], {}, { finish: 'calls', text: 'Done.' })).toEqual([]);
  const failed = message([], choosing({ mode: 'required' }), { parserError: `bad XML\n${'x'.repeat(9000)}` });
  expect(failed).toMatch(/^the server could not read the tool call \(bad XML x{1,200}…\)[^\n]*$/);
});

test.each<[string, Call]>([
  ['too deep', stock(`{"sku":${'['.repeat(256)}${']'.repeat(256)}}`)],
  ['with too many values', stock(`{"sku":"A","other":[${'0,'.repeat(2_000_000)}0]}`)],
])('a call %s is unchecked, firmly', (_name, one) => {
  expect(check([one])).toMatchObject([{ code: 'unchecked_call', call: 0 }]);
});

test('a leak is found after a long answer', () => {
  const text = 'The rooms on the upper floor look out on the sea.\n'.repeat(100_000);
  expect([codes([], {}, { text }), codes([], {}, { text: text + HERMES })]).toEqual([[], ['leaked_call']]);
});

test('the calls after one that reached a limit are unchecked too', () => {
  const deep = stock(`{"sku":${'['.repeat(256)}${']'.repeat(256)}}`);
  expect(check([GOOD, deep, GOOD])).toMatchObject([1, 2].map((call) => ({ code: 'unchecked_call', call })));
});

test('commas inside a long string are not values', () => {
  expect(check([stock(JSON.stringify({ sku: `"${','.repeat(3_000_000)}` }))])).toEqual([]);
});

test('where faults may be ignored, none hides behind the first 20', () => {
  const many = stock(JSON.stringify({ tags: times(30, Number), sku: 7 }));
  expect(check([many])).toHaveLength(20);
  expect(check([many], {}, {}, { options: { ...DEFAULTS, ignore: [{ path: '/tags/*' }] } }).at(-1)?.path).toBe('/sku');
});
