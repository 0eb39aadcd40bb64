// Reports what OpenAI refuses in a tool with `strict: true`, following its Structured Outputs guide and its SDK's
// check.
import { asArray, asObject } from '../../util/json/value.ts';
import { list, show } from '../schema/describe.ts';
import { edgesOf } from '../schema/node.ts';
import { JSON_TYPES } from '../schema/types.ts';
import { type WalkedSchema, walkSchema } from '../schema/walk.ts';
import type { LintedSchema, ObjectNode } from './linted-schema.ts';
import { error, type Lint, type LintProblem } from './problem.ts';

const UNSUPPORTED = new Set(
  `allOf oneOf not if then else dependentRequired dependentSchemas dependencies patternProperties propertyNames
  minProperties maxProperties unevaluatedProperties prefixItems additionalItems unevaluatedItems contains minContains
  maxContains uniqueItems contentEncoding contentMediaType contentSchema $anchor $dynamicAnchor $dynamicRef
  $recursiveAnchor $recursiveRef`.split(/\s+/),
);
const FORMATS = ['date-time', 'time', 'date', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uuid'];
const BESIDE_REF = /^(\$ref|\$defs|definitions|\$comment|title|description|default|examples|readOnly|writeOnly)$/;
const MAXIMUMS = {
  properties: 5000,
  'enum values': 1000,
  'characters of names and values': 120_000,
  'levels of objects': 10,
};
const LARGE_ENUM = { values: 250, characters: 15_000 };

const refused = (path: string, what: string, fix: string) => error('strict_mode', path, `strict mode ${what}`, fix);

const lengthOf = (values: readonly unknown[]) =>
  values.reduce<number>((sum, value) => sum + (typeof value === 'string' ? value.length : 0), 0);

function* lintObject(node: ObjectNode): Iterable<LintProblem> {
  if (node.schema.additionalProperties !== false)
    yield refused(
      `${node.path}/additionalProperties`,
      'needs every object closed',
      'write "additionalProperties": false',
    );
  const required = new Set(node.asserts.required);
  for (const { name, path } of edgesOf(node, 'properties')) {
    if (!required.has(name))
      yield refused(
        path,
        'needs every property required',
        `add ${show(name)} to required, and "null" to its type if it is optional`,
      );
  }
}

function* lintNode(node: ObjectNode): Iterable<LintProblem> {
  const { schema, path } = node;
  if (node.asserts.type?.includes('object') || 'properties' in schema) yield* lintObject(node);
  for (const keyword of Object.keys(schema)) {
    if (UNSUPPORTED.has(keyword) || (keyword === 'items' && Array.isArray(schema.items))) {
      const fix = keyword === 'oneOf' ? 'write anyOf' : 'remove it, and pin the full schema to have it enforced';
      yield refused(`${path}/${keyword}`, `has no ${keyword === 'items' ? 'tuples' : keyword}`, fix);
    } else if ('$ref' in schema && !BESIDE_REF.test(keyword))
      yield refused(`${path}/$ref`, `allows no ${show(keyword)} beside $ref`, 'move it into the definition');
  }
  const isTyped = [schema.type].flat().every((name) => JSON_TYPES.some((type) => type === name));
  if (!isTyped && ('type' in schema || !['$ref', 'anyOf', 'oneOf', 'allOf'].some((key) => key in schema)))
    yield refused(path, 'needs a JSON Schema type here', `give it one of ${list(JSON_TYPES)}`);
  for (const edge of [...edgesOf(node, 'properties'), ...edgesOf(node, 'items'), ...edgesOf(node, 'anyOf')]) {
    if (typeof edge.node.schema === 'boolean')
      yield refused(edge.path, 'has no boolean schemas', 'write a schema with a type');
  }
  if (typeof schema.format === 'string' && !FORMATS.includes(schema.format))
    yield refused(
      `${path}/format`,
      `has no format ${show(schema.format)}`,
      `remove it, or write one of ${list(FORMATS)}`,
    );
  const values = asArray(schema.enum);
  if (values.length > LARGE_ENUM.values && lengthOf(values) > LARGE_ENUM.characters) {
    const what = `allows ${LARGE_ENUM.characters} characters in an enum of more than ${LARGE_ENUM.values} values`;
    yield refused(`${path}/enum`, what, 'shorten the list');
  }
}

/** How many levels of objects enclose a schema, itself included. The count restarts inside a definition. */
const levelOf = (visit: WalkedSchema | undefined): number =>
  visit
    ? Number('properties' in visit.schema) +
      (/^(\$defs|definitions)$/.test(visit.keyword ?? '') ? 0 : levelOf(visit.parent))
    : 0;

function* lintSize(linted: LintedSchema): Iterable<LintProblem> {
  const size: typeof MAXIMUMS = {
    properties: 0,
    'enum values': 0,
    'characters of names and values': 0,
    'levels of objects': 0,
  };
  for (const visit of walkSchema(linted.schema)) {
    const { properties, $defs, definitions, enum: values, const: constant } = visit.schema;
    const names = [properties, $defs, definitions].flatMap((map) => Object.keys(asObject(map)));
    size.properties += Object.keys(asObject(properties)).length;
    size['enum values'] += asArray(values).length;
    size['characters of names and values'] += lengthOf([...names, ...asArray(values), constant]);
    size['levels of objects'] = Math.max(size['levels of objects'], levelOf(visit));
  }
  for (const measure of Object.keys(MAXIMUMS) as (keyof typeof MAXIMUMS)[]) {
    if (size[measure] > MAXIMUMS[measure])
      yield refused(
        '',
        `allows ${MAXIMUMS[measure]} ${measure}, and it has ${size[measure]}`,
        'split the tool, or simplify it',
      );
  }
}

export const lintStrict: Lint = function* (linted) {
  if ('anyOf' in linted.schema) yield refused('/anyOf', 'has no anyOf at the top level', 'move it into a property');
  for (const node of linted.nodes) yield* lintNode(node);
  yield* lintSize(linted);
};
