// Finds the values that stand under a secret's name, in JSON and also in what does not parse: broken JSON, a model's
// call markup, a shell command, or a piece of any of these.
import { asString, tryParse } from '../../util/json/value.ts';
import { type IsSecret, mayNameSecret } from './secret-names.ts';
import type { Span } from './span.ts';
import { matchAt, nextQuote, ValueReader } from './value-reader.ts';

const QUOTE = String.raw`\\{0,7}["'“”]`;
const LETTER = String.raw`[\w\u00c0-\u1fff\u3040-\ud7ff-]`;
const WORD = `${LETTER}{1,80}`;
const GAP = String.raw`\s{0,40}`;
/** What stands between the name and the value of a pair such as `{"name": "Authorization", "value": x}`. */
const PAIR = `${GAP},${GAP}${QUOTE}[Vv]alue${QUOTE}`;
const KEY = String.raw`(?:[^"'“”\\\n]|\\u[\da-fA-F]{4}){1,80}`;

/** The ways to write a name, each with the name as its one group, and the kind of value that follows. */
const FORMS: [pattern: string, value: 'member' | 'element' | 'scalar'][] = [
  // "password": x, even if the colon is missing
  [`["'“](${KEY})${QUOTE}(?:${PAIR})?(?:${GAP}(?:=>|[:：=])|(?= ${QUOTE}))`, 'member'],
  [`<arg_key>(${WORD})</arg_key>[^<]{0,40}<arg_value>`, 'element'],
  // <password>, <parameter=password> or <parameter name="password">
  [`<(?:[^ <>=]{1,40}(?:=| name=(?:${QUOTE})?))?(${WORD})(?:${QUOTE}[^<>]{0,40})?>`, 'element'],
  [`(?<!${LETTER})--(${WORD}) (?!-)`, 'scalar'],
  // password=x or password: x
  [`(?<!${LETTER})(${WORD})(?:${QUOTE})? {0,40}(?::=|=>|[:：]|=(?!=))`, 'scalar'],
];
const NAME = new RegExp(FORMS.map(([pattern]) => pattern).join('|'), 'g');
const AFTER_JSON_NAME = new RegExp(String.raw`(?:${PAIR})?\s*:`, 'y');
const MAX_KEY_LENGTH = 500;

const decoded = (name: string): string => (name.includes('\\') ? (asString(tryParse(`"${name}"`)) ?? name) : name);

function findInText(text: string, isSecret: IsSecret): Span[] {
  if (!mayNameSecret(text, isSecret)) return [];
  const reader = new ValueReader(text, false);
  for (let match = matchAt(NAME, text, 0); match; ) {
    const group = match.findIndex((name, index) => index > 0 && name !== undefined);
    const name = match[group] as string;
    const [, value] = FORMS[group - 1] as (typeof FORMS)[number];
    let next = match.index + match[0].length;
    if (isSecret(decoded(name))) next = reader[value](next);
    // A quoted text that is no secret's name may still hold one, and the `value` after it is a name of its own.
    else if (value === 'member') next = match.index + (/[=:>]|--/.test(name) ? 1 : name.length + 2);
    match = matchAt(NAME, text, next);
  }
  return reader.spans;
}

/** Each string is searched apart, so that no mask reaches beyond it and the text stays JSON. */
function findInJson(text: string, isSecret: IsSecret): Span[] {
  const reader = new ValueReader(text, true);
  for (let start = text.indexOf('"') + 1; start > 0; ) {
    const end = nextQuote(text, '"', start)?.at ?? text.length;
    const content = text.slice(start, end);
    const afterName = matchAt(AFTER_JSON_NAME, text, end + 1)?.[0];
    const isSecretName = afterName && isSecret(decoded(content).slice(-MAX_KEY_LENGTH));
    for (const span of findInText(content, isSecret))
      reader.spans.push({ start: start + span.start, end: start + span.end });
    start = text.indexOf('"', isSecretName ? reader.member(end + 1 + afterName.length) : end + 1) + 1;
  }
  return reader.spans;
}

export function findNamedValues(text: string, isSecret: IsSecret): Span[] {
  if (!mayNameSecret(text, isSecret)) return [];
  return tryParse(text) === undefined ? findInText(text, isSecret) : findInJson(text, isSecret);
}
