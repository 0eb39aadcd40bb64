// Ajv compiles one schema object at a time, when a value first reaches it, so a large schema costs only the parts that
// are used. The compiled code holds no id or reference, so all schemas that have the same part share its code.
import type { CodeKeywordDefinition, ErrorObject, KeywordDefinition, Options } from 'ajv';
import { LRUCache } from 'lru-cache';
import type { Fields } from '../../util/json/value.ts';
import { leaveMainThread } from '../work.ts';
import { _, AJV_KEYWORDS, AjvCore } from './ajv-parts.ts';
import { toAjvSchema } from './ajv-schema.ts';
import { NUMBER_LIMITS, type NumberLimit } from './arithmetic.ts';
import { formatNamed } from './formats.ts';
import type { Applicator, Assertions, Edge, Node } from './node.ts';

/**
 * The compiled code gets this as `this`, and calls it for subschemas and for the keywords that we implement ourselves.
 */
export interface KeywordCallbacks {
  /** Once the node has this many errors, no further subschema is tried. */
  maxErrors: number;
  /** `tryEdge` and `tryMember` validate against subschemas. On failure they return the edges that were tried. */
  tryEdge(keyword: Applicator, index: number, value: unknown): readonly Edge[] | undefined;
  tryMember(key: string | number, value: unknown): readonly Edge[] | undefined;
  /** Each of the remaining methods says whether the node's own value passes that keyword. */
  anyOf(): boolean;
  oneOf(): boolean;
  enum(): boolean;
  pattern(): boolean;
  uniqueItems(): boolean;
  meetsLimit(keyword: NumberLimit): boolean;
}

export interface CompiledNode {
  (this: KeywordCallbacks, value: unknown, context: { rootData: Assertions }): boolean;
  errors?: ErrorObject[] | null;
}

/** The `params` of an Ajv error from the `subschema` keyword. `key` is set when the value is a property or an item. */
export interface SubschemaFailure {
  edges: readonly Edge[];
  value: unknown;
  key?: string | number;
}

const callbackKeyword = (keyword: keyof KeywordCallbacks, type?: 'array' | 'string'): CodeKeywordDefinition => ({
  keyword,
  type,
  code: (cxt) => cxt.pass(_`this[${keyword}]()`),
});

const numberLimit = (keyword: string): CodeKeywordDefinition => ({
  keyword,
  type: 'number',
  code: (cxt) => cxt.pass(_`this.meetsLimit(${keyword})`),
});

/**
 * Our own keyword, which stands in for a subschema and calls back to validate against it. Its value is the edge's
 * keyword and index, or an empty list where it applies to every property or item.
 */
const subschema: CodeKeywordDefinition = {
  keyword: 'subschema',
  trackErrors: true,
  error: { message: '', params: ({ params, data }) => _`{edges: ${params.edges}, value: ${data}, key: ${params.key}}` },
  code(cxt) {
    const { gen, data, it, errsCount } = cxt;
    const [keyword, index] = cxt.schema;
    const key = keyword ? _`undefined` : _`${it.parentDataProperty}`;
    const attempt = keyword ? _`this.tryEdge(${keyword}, ${index}, ${data})` : _`this.tryMember(${key}, ${data})`;
    // Under `not`, `if` and `contains` Ajv may discard an error later, so `maxErrors` must not stop the attempt there.
    const edges = gen.const('edges', it.compositeRule ? attempt : _`${errsCount} < this.maxErrors && ${attempt}`);
    cxt.setParams({ edges, key });
    cxt.fail(edges);
  },
};

const OWN_KEYWORDS = [
  subschema,
  // Ajv nests the code of each branch inside that of the one before, which overflows the stack for a long union.
  callbackKeyword('anyOf'),
  callbackKeyword('oneOf'),
  // Ajv's `enum` calls a value's `valueOf` key, its `uniqueItems` compares every pair of items, and its number limits
  // work only on doubles.
  callbackKeyword('enum'),
  callbackKeyword('uniqueItems', 'array'),
  ...Object.keys(NUMBER_LIMITS).map(numberLimit),
  // Ajv's `pattern` uses JavaScript's engine, which can backtrack for ever.
  callbackKeyword('pattern', 'string'),
];
const names = ({ keyword }: KeywordDefinition) => [keyword].flat();
const KEYWORDS = AJV_KEYWORDS.filter(
  (definition) => !OWN_KEYWORDS.some(({ keyword }) => names(definition).includes(keyword as string)),
).concat(OWN_KEYWORDS);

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
  code: { optimize: false },
};

const MAIN_THREAD_LENGTH = 4096;
const compiledByText = new LRUCache<string, CompiledNode>({
  max: 1000,
  maxSize: 2 ** 18,
  sizeCalculation: (_code, text) => text.length,
});

function compileAjvSchema(schema: Fields, text: string): CompiledNode {
  if (text.length > MAIN_THREAD_LENGTH) leaveMainThread();
  // An Ajv instance never frees what it has compiled, so each schema gets its own, with only the keywords that it uses.
  const keywords = KEYWORDS.filter((definition) => names(definition).some((name) => text.includes(`"${name}":`)));
  const formats = typeof schema.format === 'string' ? { [schema.format]: formatNamed(schema.format) } : undefined;
  return new AjvCore({ ...OPTIONS, keywords, formats }).compile(schema) as unknown as CompiledNode;
}

export function compileNode(node: Node): CompiledNode {
  const schema = toAjvSchema(node);
  const text = JSON.stringify(schema);
  const known = compiledByText.get(text);
  if (known) return known;
  const compiled = compileAjvSchema(schema, text);
  compiledByText.set(text, compiled);
  return compiled;
}
