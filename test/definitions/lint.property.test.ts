import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lintTool } from '../../src/validation/lint/lint-tool.ts';
import { compileSchema } from '../../src/validation/schema/compile.ts';

const keyword = fc.constantFrom(
  ...'type properties required items enum default $ref $defs anyOf oneOf not pattern minimum a'.split(' '),
  ...'additionalProperties patternProperties contains const format __proto__'.split(' '),
);
const word = fc.constantFrom('object', 'array', 'string', 'a', '#', '#/$defs/a', '(', 1, true, null);
const { schema } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, word, fc.array(tie('value'), { maxLength: 2 }), tie('schema')),
  schema: fc.dictionary(keyword, tie('value'), { maxKeys: 4 }),
}));

test('whatever the proxy skips in a schema is an error, and no schema makes lint throw', () => {
  fc.assert(
    fc.property(schema, fc.boolean(), (generated, strict) => {
      const text = JSON.stringify(generated);
      const tool = { kind: 'function', name: 'a', schema: JSON.parse(text) } as const;
      const errors = lintTool(tool, { strict }).filter(({ severity }) => severity === 'error');
      const { skipped } = compileSchema(tool.schema, { formats: 'lenient', unknownArguments: 'schema' });
      expect(errors.map(({ path }) => path)).toEqual(
        expect.arrayContaining(skipped.map(({ schemaPath }) => schemaPath)),
      );
      expect(JSON.stringify(tool.schema)).toBe(text);
    }),
  );
});
