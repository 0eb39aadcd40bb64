import { childPointer } from '../../util/json/pointer.ts';
import { asString } from '../../util/json/value.ts';
import { show } from '../schema/describe.ts';
import { isJavaScript } from '../schema/pattern/characters.ts';
import type { ObjectNode } from './linted-schema.ts';
import { advice, type Lint } from './problem.ts';
import { suggestName } from './suggest.ts';

/**
 * The keywords that people write by hand. Real keywords that resemble them are listed too, so as not to look misspelt.
 */
const KEYWORDS = new Set(
  `type properties required additionalProperties patternProperties unevaluatedProperties propertyNames minProperties
  maxProperties items prefixItems additionalItems unevaluatedItems minItems maxItems uniqueItems enum const pattern format
  minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf anyOf oneOf allOf description default
  nullable $ref $defs $schema`.split(/\s+/),
);
const SHORT_FORMS = new Map([
  ['min', 'minimum'],
  ['max', 'maximum'],
  ['regex', 'pattern'],
]);

export const isKeyword = (key: string): boolean => KEYWORDS.has(key);

function intendedKeyword(key: string): string | undefined {
  if (isKeyword(key) || /^(x-|_)/.test(key)) return undefined;
  // Only keywords of similar length are compared, as a longer word such as `enumNames` is usually some tool's
  // extension.
  const ofLikeLength = [...KEYWORDS].filter(({ length }) => Math.abs(length - key.length) <= 1);
  return SHORT_FORMS.get(key) ?? suggestName(key, ofLikeLength, 0.26);
}

function* misspellings({ schema, path }: ObjectNode) {
  for (const key of Object.keys(schema)) {
    const keyword = intendedKeyword(key);
    if (keyword && !(keyword in schema))
      yield advice(
        'unknown_keyword',
        childPointer(path, key),
        `${show(key)} is no keyword, so it has no effect`,
        `write "${keyword}"`,
      );
  }
}

/** Advises on keywords that the proxy ignores or tolerates, but that other validators may refuse. */
export const lintKeywords: Lint = function* ({ schema: root, nodes }) {
  const isDraft4 = asString(root.$schema)?.includes('draft-04');
  for (const node of nodes) {
    const { schema, path, asserts } = node;
    yield* misspellings(node);
    for (const keyword of ['exclusiveMinimum', 'exclusiveMaximum']) {
      if (typeof schema[keyword] === 'boolean' && !isDraft4)
        yield advice(
          'old_keyword',
          `${path}/${keyword}`,
          `since draft 6, ${keyword} is a number`,
          'give it the limit itself, or remove it',
        );
    }
    if (asserts.pattern !== undefined && !isJavaScript(asserts.pattern)) {
      const what = 'it is enforced here, but validators that read patterns as JavaScript in Unicode mode refuse it';
      yield advice(
        'broken_pattern',
        `${path}/pattern`,
        what,
        'avoid inline flags and needless backslashes, and escape a lone brace or dash',
      );
    }
  }
};
