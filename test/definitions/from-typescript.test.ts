import { expect, test } from 'vitest';
import { generateTools } from '../../src/tooling/generate/generate.ts';
import { fromTypeScript } from '../../src/tooling/generate/typescript.ts';
import { fileWith, folderWith, SOURCES } from './support.ts';

const object = (properties: object, required: string[]) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});
const STRING = { type: 'string' };
const NUMBER = { type: 'number' };

test('reads signatures, doc comments and defaults', async () => {
  const { tools, notes } = await generateTools([`${SOURCES}/functions.ts`], {});
  const line = object(
    {
      sku: { type: 'string', description: 'A stock code.', pattern: '^[A-Z]-\\d+$' },
      count: { type: 'integer', minimum: 1 },
    },
    ['sku', 'count'],
  );
  expect(tools).toEqual([
    {
      name: 'get_weather',
      description: 'Gives the forecast for a city.',
      schema: object(
        {
          city: { type: 'string', description: 'Its name in English.' },
          unit: { type: 'string', enum: ['celsius', 'fahrenheit'], default: 'celsius' },
          days: { type: 'number', default: 3 },
        },
        ['city'],
      ),
    },
    {
      name: 'order_place',
      description: 'Places an order.',
      schema: object(
        {
          lines: { type: 'array', items: line },
          gift: { type: 'boolean', default: false },
          note: { anyOf: [STRING, { type: 'null' }] },
        },
        ['lines'],
      ),
    },
  ]);
  expect(notes).toEqual(['left out helper: it is @internal']);
});

const PRELUDE = `
  enum Colour { Red = 'red', Blue = 'blue' }
  interface Pair { a: string; b: number }
  interface Tree { children: Tree[] }
  interface Grows<T> { next: Grows<T[]>; value: T }
  type Id = \`id.\${string}\`;
  type Value = string | Value[];
  const make = () => ({ a: 'text' });`;

/** One function for each type, all in one file, since starting the compiler is what takes time. */
async function convert(types: string[]) {
  const functions = types.map((type, index) => `export function f${index}(value: ${type}, other?: string) {}`);
  const candidates = await fromTypeScript(fileWith('tools.ts', [PRELUDE, ...functions].join('\n')));
  return candidates.map(({ generate }) => generate);
}

test('converts each kind of type', async () => {
  const expected = {
    Colour: { type: 'string', enum: ['red', 'blue'] },
    "1 | 2 | 'all' | null": {
      anyOf: [{ type: 'number', enum: [1, 2] }, { type: 'string', enum: ['all'] }, { type: 'null' }],
    },
    true: { type: 'boolean', enum: [true] },
    bigint: { type: 'integer' },
    unknown: {},
    object: { type: 'object' },
    Date: { type: 'string', format: 'date-time' },
    "string & { __brand: 'Id' }": STRING,
    Id: { type: 'string', pattern: '^id\\.[\\s\\S]*$' },
    'readonly string[]': { type: 'array', items: STRING },
    '[string, number]': { type: 'array', prefixItems: [STRING, NUMBER], minItems: 2, maxItems: 2 },
    '[string, ...number[]]': { type: 'array', prefixItems: [STRING], minItems: 1, items: NUMBER },
    'Record<string, number>': { type: 'object', properties: {}, additionalProperties: NUMBER },
    "Omit<Pair, 'a'> & { c?: string }": object({ b: NUMBER, c: STRING }, ['b']),
    'ReturnType<typeof make>': object({ a: STRING }, ['a']),
  };
  const schemas = (await convert(Object.keys(expected))).map((generate) => generate().schema);
  expect(schemas).toEqual(Object.values(expected).map((value) => object({ value, other: STRING }, ['value'])));
});

test('names a type that contains itself', async () => {
  const [tree, value] = (await convert(['Tree', 'Value'])).map((generate) => generate().schema);
  expect(tree).toMatchObject({
    properties: { value: { $ref: '#/$defs/Tree' } },
    $defs: { Tree: object({ children: { type: 'array', items: { $ref: '#/$defs/Tree' } } }, ['children']) },
  });
  expect(value?.$defs).toEqual({ Value: { anyOf: [STRING, { type: 'array', items: { $ref: '#/$defs/Value' } }] } });
});

test('refuses a type that it would have to guess at', async () => {
  const causes = {
    'Map<string, string>': 'f0: /value has the type Map<string, string>, which JSON cannot hold',
    '{ run: () => void }': 'f1: /value/run has the type () => void',
    Missing: 'f2: the type of /value cannot be found',
    'Grows<string>': 'f3: the type of /value never ends',
  };
  const generators = await convert(Object.keys(causes));
  for (const [index, cause] of Object.values(causes).entries()) expect(generators[index]).toThrow(cause);
});

test("follows the project's tsconfig and re-exports, and does not run the file", async () => {
  const folder = folderWith({
    'tsconfig.json': { compilerOptions: { module: 'preserve', strict: false, paths: { '@/*': ['./src/*'] } } },
    'src/types.ts': 'export interface Query { text: string | null }',
    'src/find.ts': "import type { Query } from '@/types';\nexport function find(query: Query) {}",
    'src/tools.ts': "export { find as search } from './find';\nexport const LIMIT = 3;\nthrow new Error('ran');",
  });
  const { tools } = await generateTools([`${folder}/src/tools.ts`], {});
  expect(tools).toEqual([
    { name: 'search', schema: object({ text: { anyOf: [STRING, { type: 'null' }] } }, ['text']) },
  ]);
});

test('gives the line of a syntax error', async () => {
  await expect(fromTypeScript(fileWith('tools.ts', '\nexport function f(a: {'))).rejects.toThrow(/tools\.ts:2: /);
});

test('names a tsconfig that is broken', async () => {
  const folder = folderWith({ 'tsconfig.json': '{ "compilerOptions": ', 'tools.ts': 'export function f() {}' });
  await expect(fromTypeScript(`${folder}/tools.ts`)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining('tsconfig.json'),
  });
});
