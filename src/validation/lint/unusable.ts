import { pointerKeys, valueAt } from '../../util/json/pointer.ts';
import { asString } from '../../util/json/value.ts';
import { either } from '../../util/text/plural.ts';
import { show } from '../schema/describe.ts';
import { REFERENCES } from '../schema/references.ts';
import { JSON_TYPES } from '../schema/types.ts';
import { isKeyword } from './keywords.ts';
import { error, type Lint } from './problem.ts';
import { MAX_SUGGESTIONS, suggestName } from './suggest.ts';

const lastKey = (pointer: string) => pointer.slice(pointer.lastIndexOf('/') + 1);

function referenceFix(reference: string, definitions: string[]): string {
  const name = suggestName(lastKey(reference), definitions.map(lastKey));
  const target = definitions.find((path) => lastKey(path) === name);
  return target && `#${target}` !== reference
    ? `point it to ${show(`#${target}`)}`
    : 'put the schema that it means under $defs, and point to that';
}

type Remedy = [rule: string, fix: string];

/** The remedy for a member of `properties`, `anyOf` or the like that is not a schema. */
function memberRemedy(holder: string, key: string, text: string): Remedy {
  if (holder === 'patternProperties') return ['broken_pattern', 'correct the key, and give it a schema'];
  const type = suggestName(text, JSON_TYPES);
  if (holder === 'properties' && isKeyword(key) && !type) return ['bad_keyword', `move ${key} out of properties`];
  return ['bad_keyword', `write {"type": "${type ?? 'string'}"} or the like`];
}

function typeFix(text: string): string {
  const type = suggestName(text, JSON_TYPES);
  return `write ${either((type ? [type] : JSON_TYPES).map((name) => `"${name}"`))}`;
}

function keywordRemedy(keyword: string, text: string, definitions: string[]): Remedy {
  if (REFERENCES.includes(keyword)) return ['dangling_ref', referenceFix(text, definitions)];
  switch (keyword) {
    case 'type':
      return ['unknown_type', typeFix(text)];
    case 'pattern':
      return ['broken_pattern', 'correct it, in the syntax of JavaScript, Python, Go or Rust'];
    case 'additionalProperties':
      return ['bad_additional_properties', 'write false, true or a schema, without quotes'];
    case 'required':
      return ['bad_keyword', 'list the required names in the object that has these properties'];
    default: {
      const isQuoted = /^(-?\d+(\.\d+)?|true|false)$/.test(text);
      return ['bad_keyword', isQuoted ? `write ${text} without quotes` : `correct or remove ${keyword}`];
    }
  }
}

/** Reports each keyword that the proxy skips as an error, with the reason that the proxy gives. */
export const lintUnusable: Lint = function* ({ schema, nodes, definitions, skipped }) {
  const schemaPaths = new Set(nodes.map(({ path }) => path));
  for (const [index, { schemaPath, message }] of skipped.entries()) {
    const [key = '', holder = ''] = pointerKeys(schemaPath).reverse();
    const text = asString(valueAt(schema, schemaPath)) ?? '';
    const [rule, fix] = schemaPaths.has(schemaPath.slice(0, schemaPath.lastIndexOf('/')))
      ? keywordRemedy(key, text, index < MAX_SUGGESTIONS ? definitions : [])
      : memberRemedy(holder, key, text);
    yield error(rule, schemaPath, message, fix);
  }
};
