// A client's schema is read leniently, because its request must go on. An operator's schema is a limit, so a part of
// it that has no effect is an error.
import { childPointer } from '../util/json/pointer.ts';
import { didYouMean } from '../util/text/similarity.ts';
import { KEYWORDS_BY_TYPE } from '../validation/rules/condition.ts';
import { compileSchema } from '../validation/schema/compile.ts';
import { formatName } from '../validation/schema/formats.ts';
import type { Skipped } from '../validation/schema/node.ts';
import { normaliseType } from '../validation/schema/types.ts';
import { type WalkedSchema, walkSchema } from '../validation/schema/walk.ts';

const words = (text: string) => text.split(/\s+/);

const KEYWORDS = [
  ...Object.values(KEYWORDS_BY_TYPE).flat(),
  ...words(`type nullable enum const format not allOf anyOf oneOf if then else unevaluatedProperties propertyNames
    dependencies dependentRequired dependentSchemas additionalItems unevaluatedItems minContains maxContains $ref $defs
    definitions $schema $id id $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor $vocabulary`),
];

/** The standard's annotations, and those that OpenAPI, editors and common schema generators write. */
const ANNOTATIONS = words(`title description default examples deprecated readOnly writeOnly $comment contentEncoding
  contentMediaType contentSchema example discriminator externalDocs xml enumNames enumDescriptions markdownDescription
  markdownEnumDescriptions errorMessage patternErrorMessage propertyOrdering optional strict`);

const FORMATS = words('date-time date time duration email hostname ipv4 ipv6 uri uri-reference uuid');

function whyIdle(keyword: string, { schema }: WalkedSchema): string | undefined {
  if (ANNOTATIONS.includes(keyword) || keyword.startsWith('x-')) return undefined;
  if (!KEYWORDS.includes(keyword)) {
    const meant = didYouMean(keyword, [...KEYWORDS, ...ANNOTATIONS], 0.35);
    return `this is no JSON Schema keyword; ${meant ? `did you mean ${meant}?` : 'remove it, or begin its name with x-'}`;
  }
  if (keyword === 'format') {
    const { format } = schema;
    const meant = typeof format === 'string' && !formatName(format, false) && didYouMean(format, FORMATS, 0.41);
    return meant ? `this format is not checked; did you mean ${meant}?` : undefined;
  }
  const [tested] = Object.entries(KEYWORDS_BY_TYPE).find(([, keywords]) => keywords.includes(keyword)) ?? [];
  if (!tested || schema.type === undefined) return undefined;
  const types = [schema.type].flat().map((name) => normaliseType(name)?.replace('integer', 'number'));
  return types.includes(tested) || types.includes('any') ? undefined : `${keyword} applies only to the type ${tested}`;
}

/** Finds the first keyword of a schema that has no effect: one that is unknown, unusable, or for another type. */
export function unenforcedIn(schema: unknown): Skipped | undefined {
  const [skipped] = compileSchema(schema, { formats: 'lenient', unknownArguments: 'schema' }).skipped;
  if (skipped) return skipped;
  for (const place of walkSchema(schema)) {
    for (const keyword of Object.keys(place.schema)) {
      const message = whyIdle(keyword, place);
      if (message) return { schemaPath: childPointer(place.path, keyword), message };
    }
  }
  return undefined;
}
