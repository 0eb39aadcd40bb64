import { expect, test } from 'vitest';
import { GOLD_CASES, readCases } from '../../src/tooling/eval/cases.ts';
import { readRecords } from '../../src/util/files/read.ts';
import { Json } from '../../src/util/json/json.ts';
import { isObject } from '../../src/util/json/value.ts';
import { compileSchema } from '../../src/validation/schema/compile.ts';
import { folderWith } from '../definitions/support.ts';
import type { Loose } from '../support/wire/dialect.ts';

const read = (text: string, name = 'cases.yaml') => readCases([folderWith({ [name]: text })]);

/** The first value that a pattern accepts. */
function example(pattern: Loose): unknown {
  if (Array.isArray(pattern)) return pattern.map(example);
  if (!isObject(pattern)) return pattern;
  const { $oneOf, $like, $optional, $unordered }: Loose = pattern;
  const chosen = $oneOf?.[0] ?? $like ?? $optional ?? $unordered;
  if (chosen !== undefined) return example(chosen);
  return Object.fromEntries(Object.entries(pattern).map(([key, value]) => [key, example(value)]));
}

test('each built-in case can be answered correctly with valid calls', async () => {
  const cases = await readCases([GOLD_CASES]);
  const written = (await readRecords(GOLD_CASES)).flatMap(({ value }: Loose) =>
    value.cases.map((each: Loose) => ({ ...each, tools: value.tools })),
  );
  expect(cases).toHaveLength(60);
  for (const [index, { id, tools, expect: expected }] of written.entries()) {
    const calls: Loose = expected === 'none' ? [] : example([expected].flat());
    expect(cases[index]?.accepts(Json.of(calls)), id).toBe(true);
    for (const call of calls) {
      const { parameters } = tools.find(({ name }: Loose) => name === call.tool);
      const violations = compileSchema(parameters, { formats: 'strict', unknownArguments: 'reject' }).validate(
        call.arguments,
      );
      // A case need not grade every required argument.
      expect(
        violations.filter(({ code }) => code !== 'missing_argument'),
        id,
      ).toEqual([]);
    }
  }
});

test('tools of every shape are sent as Chat Completions tools, with their numbers as written', async () => {
  const schema = '{"maximum":9007199254740993}';
  const shapes = [
    `{"name":"f","input_schema":${schema}}`,
    `{"name":"f","inputSchema":${schema}}`,
    `{"type":"function","function":{"name":"f","parameters":${schema}}}`,
  ];
  const cases = await read(
    shapes.map((tool) => `{"messages":"hi","expect":[],"tools":[${tool}]}`).join('\n'),
    'cases.jsonl',
  );
  expect(cases.map(({ request }) => Json.of(request.tools).text)).toEqual(shapes.map(() => `[${shapes[2]}]`));
  expect(cases.map(({ id }) => id.replace(/.*cases/, ''))).toEqual(['.jsonl:1', '.jsonl:2', '.jsonl:3']);
});

const TOOLS = 'tools: [{ name: f }]\n';

test.each([
  [`${TOOLS}messages: hi`, /:1: .*expect/],
  [`${TOOLS}messages: hi\nexpect: none\nexpcet: 1`, /:4: .*expcet/],
  [`${TOOLS}messages: hi\nexpect: f`, /:3: .*none/],
  [`${TOOLS}messages: hi\nexpect: { tool: g }`, /:3: "g" is not among the case's tools: "?f/],
  [`${TOOLS}messages: hi\nexpect:\n  tool: f\n  arguments:\n    a: { $oneof: [1] }`, /:6: \$oneof is not one of/],
  [`${TOOLS}messages: hi\nexpect: { tool: f, arguments: { a: { $like: 1 } } }`, /:3: \$like takes text/],
  ['messages: hi\nexpect: none', /:1: the case has no tools/],
  ['tools: [{ type: web_search }]\nmessages: hi\nexpect: none', /:1: a tool must be a function/],
  [
    `${TOOLS}cases:\n- { id: a, messages: hi, expect: none }\n- { id: a, messages: ho, expect: none }`,
    /:4: another case/,
  ],
  [`${TOOLS}cases: []`, /there is no case in/],
  ['just text', /:1: .*object/],
])('a mistake is named with its line: %j', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

const UNITS =
  'tools: [{ name: f, parameters: { properties: { unit: { enum: [C, F] }, n: { type: integer } }, required: [n] } }]';
const expecting = (given: string) => read(`${UNITS}\nmessages: hi\nexpect:\n  tool: f\n  arguments: ${given}`);

test.each([
  '{ unit: K }',
  '{ n: "3" }',
  '{ unit: { $oneOf: [K, R] } }',
  '{ unit: { $like: k* } }',
  '{ n: { $like: "3*" } }',
])('expecting %s is refused, since the schema forbids it', (given) =>
  expect(expecting(given)).rejects.toThrow(/:5: the schema of f forbids this: \/(unit|n) must be/),
);

test.each(['{ unit: C }', '{ unit: { $oneOf: [K, F] }, n: { $oneOf: [1, x] } }', '{ unit: { $like: c* } }'])(
  'expecting %s can be passed',
  async (given) => expect(await expecting(given)).toHaveLength(1),
);
