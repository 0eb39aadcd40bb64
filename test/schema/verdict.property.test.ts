import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Json } from '../../src/util/json/json.ts';
import { JSON_TYPES } from '../../src/validation/schema/types.ts';
import { violations } from './probe.ts';

const name = fc.constantFrom('a', 'b', 'ab');
const small = fc.nat(3);

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(name, small, fc.constantFrom(null, true, 1.5)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(name, tie('value'), { noNullPrototype: true }),
  ),
}));
const values = fc.array(value, { minLength: 20, maxLength: 20 });

/**
 * Schemas whose keywords' values are passed through `spoil`. `contains` is left out,
 * because in a whole schema Ajv lets an empty array pass it after another array has.
 */
const schemas = (spoil: (right: fc.Arbitrary<unknown>) => fc.Arbitrary<unknown>, more = {}) =>
  fc.letrec<{ schema: boolean | object }>((tie) => {
    const each = (keywords: string, right: fc.Arbitrary<unknown>) =>
      fc.tuple(fc.constantFrom(...keywords.split(' ')), spoil(right));
    const assertion = fc.oneof(
      each('type', fc.uniqueArray(fc.constantFrom(...JSON_TYPES), { minLength: 1, maxLength: 3 })),
      each('minimum exclusiveMaximum minLength maxItems minProperties', small),
      each('enum', fc.array(value, { minLength: 1, maxLength: 3 })),
      each('required', fc.uniqueArray(name)),
      each('dependentRequired', fc.dictionary(name, fc.uniqueArray(name))),
      each('pattern', name),
      each('uniqueItems', fc.boolean()),
      ...Object.entries<fc.Arbitrary<unknown>>(more).map(([keywords, right]) => each(keywords, right)),
    );
    const applicator = fc.oneof(
      each('not if then else items additionalProperties propertyNames', tie('schema')),
      each('allOf anyOf oneOf prefixItems', fc.array(tie('schema'), { minLength: 1, maxLength: 3 })),
      each('properties patternProperties dependentSchemas', fc.dictionary(name, tie('schema'), { maxKeys: 2 })),
    );
    const of = (entry: fc.Arbitrary<[string, unknown]>) =>
      fc.array(entry, { minLength: 1, maxLength: 3 }).map(Object.fromEntries);
    return {
      schema: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(fc.boolean(), of(assertion)),
        of(fc.oneof(assertion, applicator)),
        of(applicator),
      ),
    };
  }).schema;

const DRAFT = 'https://json-schema.org/draft/2020-12/schema';

test('the verdict is the one that Ajv gives for the whole schema, and each refusal is explained and placed', () => {
  fc.assert(
    fc.property(
      schemas((right) => right),
      values,
      (schema, samples) => {
        const ajv = new Ajv2020({ strict: false, meta: false, validateSchema: false, allErrors: true });
        // Its tracking of evaluated properties, which none of these schemas needs, throws on some of them.
        ajv.opts.unevaluated = false;
        const whole = ajv.compile(schema);
        for (const sample of samples) {
          // Naming the draft has the schema read to the letter, as Ajv reads it.
          const found = violations(typeof schema === 'object' ? { $schema: DRAFT, ...schema } : schema, sample);
          expect(found.length === 0).toBe(whole(sample));
          if (found.length === 0) expect(violations(schema, sample)).toEqual([]);
          for (const { message, schemaPath = '/none' } of found) {
            expect(message).not.toMatch(/fit the schema|undefined|be ,/);
            expect(Json.of(schema).at(schemaPath)).toBeDefined();
          }
        }
      },
    ),
  );
});

test('whatever is wrong with a schema, a value gets a verdict', () => {
  const references = {
    '$ref $dynamicRef $id $anchor': fc.constantFrom('#', '#/not', '#/allOf/0', '#/properties/a', '#a', 'a', '%'),
  };
  const others = {
    'unevaluatedProperties unevaluatedItems nullable format dependencies additionalItems contains': fc.boolean(),
  };
  fc.assert(
    fc.property(
      schemas((right) => fc.oneof(right, right, value), { ...references, ...others }),
      values,
      (schema, samples) => {
        const found = samples.flatMap((sample) => violations(schema, sample, { unknownArguments: 'reject' }));
        expect(
          found.filter(
            ({ code, message }) => code === 'unchecked_call' || /fit the schema|undefined|be ,/.test(message),
          ),
        ).toEqual([]);
      },
    ),
  );
});
