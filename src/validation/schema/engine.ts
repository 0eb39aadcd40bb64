// Ajv compiles one schema object at a time, when a value first reaches it. So a large schema costs only the parts
// that are used, and since the code holds no id and no reference, every schema with such a part can share it.
import { createRequire } from 'node:module';
import type { Ajv, CodeKeywordDefinition, ErrorObject, KeywordDefinition, Options, Vocabulary } from 'ajv';
import { LRUCache } from 'lru-cache';
import type { Fields } from '../../util/json/value.ts';
import { needTime, spend } from '../deadline.ts';
import { NUMBER_LIMITS, type NumberLimit } from './arithmetic.ts';
import { formatNamed } from './formats.ts';
import type { Applicator, Assertions, Edge, Node } from './node.ts';
import { compilePattern, readPattern } from './pattern.ts';
import { shapeOf } from './shape.ts';

/** What the compiled code has as `this`. */
export interface Host {
  /** With this many errors, no further subschema is tried. */
  maxErrors: number;
  /** Each of these two gives the edges that were tried, if the value fails one. */
  tryEdge(keyword: Applicator, index: number, value: unknown): readonly Edge[] | undefined;
  tryMember(key: string | number, value: unknown): readonly Edge[] | undefined;
  /** These are asked of the node's own value. */
  anyOf(): boolean;
  oneOf(): boolean;
  enum(): boolean;
  uniqueItems(): boolean;
  keepsLimit(keyword: NumberLimit): boolean;
}

export interface Compiled {
  (this: Host, value: unknown, context: { rootData: Assertions }): boolean;
  errors?: ErrorObject[] | null;
}

/** The `params` of an error from `subschema`. Only a property or an item has a `key`. */
export interface Failure {
  edges: readonly Edge[];
  value: unknown;
  key?: string | number;
}

// The core and these parts load in half the time of a whole draft with its meta-schemas.
const require = createRequire(import.meta.url);
const { default: Core, _ }: { default: typeof Ajv } & Pick<typeof import('ajv'), '_'> = require('ajv/dist/core.js');
const part = (name: string) => require(`ajv/dist/vocabularies/${name}.js`).default;

const hosted = (keyword: keyof Host, type?: 'array'): CodeKeywordDefinition => ({
  keyword,
  type,
  code: (cxt) => cxt.pass(_`this[${keyword}]()`),
});

const numberLimit = (keyword: string): CodeKeywordDefinition => ({
  keyword,
  type: 'number',
  code: (cxt) => cxt.pass(_`this.keepsLimit(${keyword})`),
});

/** Holds an edge's keyword and position, or nothing where it stands for any property or item. */
const subschema: CodeKeywordDefinition = {
  keyword: 'subschema',
  trackErrors: true,
  error: { message: '', params: ({ params, data }) => _`{edges: ${params.edges}, value: ${data}, key: ${params.key}}` },
  code(cxt) {
    const { gen, data, it, errsCount } = cxt;
    const [keyword, index] = cxt.schema;
    const key = keyword ? _`undefined` : _`${it.parentDataProperty}`;
    const attempt = keyword ? _`this.tryEdge(${keyword}, ${index}, ${data})` : _`this.tryMember(${key}, ${data})`;
    // Under `not`, `if` and `contains`, an error is not yet final.
    const edges = gen.const('edges', it.compositeRule ? attempt : _`${errsCount} < this.maxErrors && ${attempt}`);
    cxt.setParams({ edges, key });
    cxt.fail(edges);
  },
};

const OURS = [
  subschema,
  // Ajv nests the code of each branch in the last one's, which overflows the stack for a long union.
  hosted('anyOf'),
  hosted('oneOf'),
  // Ajv's own call a value's `valueOf` key, compare every pair of items, and know only doubles.
  hosted('enum'),
  hosted('uniqueItems', 'array'),
  ...Object.keys(NUMBER_LIMITS).map(numberLimit),
];
const names = ({ keyword }: KeywordDefinition) => [keyword].flat();
const KEYWORDS = (
  [part('validation/index'), part('applicator/index')(true), part('next'), part('format/index')] as Vocabulary[]
)
  .flat()
  .filter((definition): definition is KeywordDefinition => typeof definition === 'object')
  .filter((definition) => !OURS.some(({ keyword }) => names(definition).includes(keyword as string)))
  .concat(OURS);

const OPTIONS: Options = {
  strict: false,
  strictNumbers: true,
  meta: false,
  validateSchema: false,
  ownProperties: true,
  allErrors: true,
  messages: false,
  logger: false,
  next: true,
  $data: true,
  code: {
    optimize: false,
    regExp: Object.assign(
      // Ajv tells patterns apart by `toString`.
      (source: string) => ({ ...compilePattern(readPattern(source) as RegExp), toString: () => source }),
      { code: 'compilePattern' },
    ),
  },
};

const STEPS_PER_CHARACTER = 2000;
const shapes = new LRUCache<string, Compiled>({
  max: 1000,
  maxSize: 2 ** 18,
  sizeCalculation: (_code, text) => text.length,
});

function compileShape(shape: Fields, text: string): Compiled {
  spend(text.length * STEPS_PER_CHARACTER);
  // An instance keeps all that it has compiled, so each shape gets its own, with only the keywords that it may need.
  const keywords = KEYWORDS.filter((definition) => names(definition).some((name) => text.includes(`"${name}":`)));
  const formats = typeof shape.format === 'string' ? { [shape.format]: formatNamed(shape.format) } : undefined;
  return new Core({ ...OPTIONS, keywords, formats }).compile(shape) as unknown as Compiled;
}

export function compileNode(node: Node): Compiled {
  const shape = shapeOf(node);
  const text = JSON.stringify(shape);
  needTime();
  const known = shapes.get(text);
  if (known) return known;
  const compiled = compileShape(shape, text);
  needTime();
  shapes.set(text, compiled);
  return compiled;
}
