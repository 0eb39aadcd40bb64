import type { ts as TS } from 'ts-morph';
import { asArray, asObject, type Fields, tryParse } from '../../util/json/value.ts';

/** These doc comment tags become keywords of the same name. Some take a number and the others take text. */
const NUMBER_TAG = /^(minimum|maximum|exclusiveMinimum|exclusiveMaximum|multipleOf|(min|max)(Length|Items))$/;
const TEXT_TAG = /^(pattern|format)$/;

export function descriptionOf(ts: typeof TS, checker: TS.TypeChecker, documented: TS.Symbol | TS.Signature): string {
  const text = ts.displayPartsToString(documented.getDocumentationComment(checker));
  // TSDoc puts a hyphen between a parameter's name and its description.
  return text.replaceAll('\r\n', '\n').replace(/^- /, '').trim();
}

function keywordOf(name: string, text: string): Fields {
  if (name === 'integer') return { type: 'integer' };
  if (name === 'uniqueItems') return { uniqueItems: true };
  if (TEXT_TAG.test(name)) return { [name]: text };
  const value = tryParse(text.replace(/^'(.*)'$/, '"$1"'));
  if (name === 'default' || name === 'defaultValue') return value === undefined ? {} : { default: value };
  if (!NUMBER_TAG.test(name)) return {};
  if (typeof value !== 'number') throw new RangeError(`@${name} needs a number, got "${text}"`);
  return { [name]: value };
}

/** The default of a parameter, as in `(days = 3)`, where it is a literal. */
export function literalDefault(ts: typeof TS, initializer: TS.Expression | undefined): Fields {
  if (!initializer) return {};
  const value = ts.isStringLiteralLike(initializer) ? initializer.text : tryParse(initializer.getText());
  return value === undefined ? {} : { default: value };
}

/** `@integer` also applies to a nullable number and to the items of an array. */
function asInteger(schema: Fields): Fields {
  if (schema.anyOf) return { ...schema, anyOf: asArray(schema.anyOf).map((each) => asInteger(asObject(each))) };
  if (schema.items) return { ...schema, items: asInteger(asObject(schema.items)) };
  return schema.type === 'number' ? { ...schema, type: 'integer' } : schema;
}

/** Adds to a member's schema what its doc comment and default say, and the comment of the alias that is its type. */
export function annotationsOf(ts: typeof TS, checker: TS.TypeChecker, member: TS.Symbol): (schema: Fields) => Fields {
  const declared = member.declarations?.[0];
  const written =
    declared && (ts.isParameter(declared) || ts.isPropertySignature(declared)) ? declared.type : undefined;
  const named = written && ts.isTypeReferenceNode(written) && !written.typeArguments ? written.typeName : undefined;
  let alias = named && checker.getSymbolAtLocation(named);
  if (alias && alias.flags & ts.SymbolFlags.Alias) alias = checker.getAliasedSymbol(alias);
  // The comments of a library's types, such as Date, are not about this argument.
  if (alias?.declarations?.some((each) => each.getSourceFile().fileName.includes('/node_modules/'))) alias = undefined;

  const keywords: Fields = {};
  for (const symbol of alias ? [alias, member] : [member]) {
    const description = descriptionOf(ts, checker, symbol);
    if (description) keywords.description = description;
    for (const { name, text } of symbol.getJsDocTags(checker))
      Object.assign(keywords, keywordOf(name, ts.displayPartsToString(text).trim()));
  }
  if (declared && ts.isParameter(declared)) Object.assign(keywords, literalDefault(ts, declared.initializer));
  const { type, ...rest } = keywords;
  return (schema) => ({ ...(type ? asInteger(schema) : schema), ...rest });
}
