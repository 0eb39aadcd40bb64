// Shows the model simpler schemas than those that are enforced, for servers that refuse or drop parts of a schema.
import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { placeTools } from '../core/tool-definition.ts';
import { parseExact, stringifyExact } from '../util/json/exact.ts';
import { Json } from '../util/json/json.ts';
import { type Fields, isObject } from '../util/json/value.ts';
import { type SimpleSchema, simplifySchema, writeSchema } from '../validation/schema/simplify.ts';
import { runIfAffordable } from '../validation/work.ts';

/** Fitting runs on the thread that serves requests, so a list that needs more than this share is left as it is. */
const SHARE_OF_LIMITS = 1 / 50;

/** The description, followed by what the keywords that were taken out say, so that the model still learns of them. */
function keywordsForModel(part: SimpleSchema): Fields {
  const { description, constraints, otherProperties, properties } = part;
  // Gemini takes an enum of strings only, and refuses an empty `properties`.
  const keepsEnum = part.type === 'string';
  const values = otherProperties?.type && writeSchema(otherProperties, keywordsForModel);
  const moved = Object.entries({ ...(!keepsEnum && { 'one of': part.enum }), ...constraints, 'other values': values })
    .filter(([, value]) => value !== undefined)
    .map(([keyword, value]) => `${keyword}: ${stringifyExact(value)}`);
  return {
    enum: keepsEnum ? part.enum : undefined,
    ...(properties?.size === 0 && { properties: undefined, required: undefined }),
    description: [description, moved.length > 0 && `(${moved.join(', ')})`].filter(Boolean).join(' ') || undefined,
  };
}

/** Gives nothing if the schema is simple already. */
function fitSchema(schema: Fields): Json | undefined {
  const written = writeSchema(simplifySchema(schema), keywordsForModel);
  // OpenAI refuses arguments that have no `properties`.
  const text = stringifyExact({ ...written, properties: written.properties ?? {} });
  return isDeepStrictEqual(parseExact(text), schema) ? undefined : Json.read(text);
}

/** A strict tool is left alone, since its client has asked the server to enforce just that schema. */
function fitList(list: Json): Json | false {
  const edits = list.items().flatMap((entry) =>
    placeTools(entry.parse()).flatMap(({ tool, fields, pointer, schemaKey }): [Json, Json][] => {
      const span = schemaKey && fields.strict !== true && entry.at(`${pointer}/${schemaKey}`);
      const fitted = span && isObject(tool.schema) && fitSchema(tool.schema);
      return fitted ? [[span, fitted]] : [];
    }),
  );
  // The result is copied, because it is cached and an edit would keep the request's own chunks in memory.
  return edits.length > 0 && Json.read(list.replace(edits).text);
}

/** An agent sends the same tools with every request. A list that fitting does not change is kept as `false`. */
const fittedLists = new LRUCache<string, Json | false>({
  maxSize: 4 * 2 ** 20,
  sizeCalculation: (fitted, text) => text.length + (fitted ? fitted.source.length : 0),
});

/** The request's lists of tools. Chat Completions still takes the older `functions`. */
export const toolLists = (body: Json): Json[] =>
  [body.get('tools'), body.get('functions')].flatMap((list) => (list?.kind === 'array' ? list : []));

/** The request with references inlined, and with what servers drop or refuse moved into descriptions. */
export function withFittedSchemas(body: Json): Json {
  const edits = toolLists(body).flatMap((list): [Json, Json][] => {
    const { text } = list;
    const fitted = fittedLists.get(text) ?? runIfAffordable(SHARE_OF_LIMITS, () => fitList(list)) ?? false;
    fittedLists.set(text, fitted);
    return fitted ? [[list, fitted]] : [];
  });
  return edits.length > 0 ? body.replace(edits) : body;
}
