import type { Format } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { spend } from '../deadline.ts';
import { checkPatternLength } from './pattern.ts';

type Test = (text: string) => boolean;

const LENIENT = 'lenient ';

/** ajv-formats defines a string format as a RegExp, a function, or an object that holds either. This unifies them. */
function asTest(format: Format): Test {
  if (format instanceof RegExp) return (text) => format.test(text);
  return typeof format === 'object' ? asTest(format.validate as Format) : (format as Test);
}

const isUri = asTest(fullFormats.uri);
const isUrl: Test = (text) => /^(?:https?|ftp):\/\/[^/?#]/i.test(text) && isUri(text);

function isBase64(text: string): boolean {
  const joined = text.replace(/\r?\n/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined);
}

function isRegex(text: string): boolean {
  checkPatternLength(text);
  return asTest(fullFormats.regex)(text);
}

const inAnyScript =
  (test: Test): Test =>
  (text) =>
    test(text.replace(/[^\s\p{ASCII}]+/gu, '%20'));

const FORMATS: Record<string, Format> = {
  ...fullFormats,
  // The `url` of ajv-formats is slow and refuses localhost, and its `byte` accepts any text that has one valid line.
  url: isUrl,
  byte: isBase64,
  regex: isRegex,
  [`${LENIENT}time`]: fullFormats['iso-time'],
  [`${LENIENT}date-time`]: fullFormats['iso-date-time'],
  [`${LENIENT}uri`]: inAnyScript(isUri),
  [`${LENIENT}url`]: inAnyScript(isUrl),
  [`${LENIENT}uri-reference`]: inAnyScript(asTest(fullFormats['uri-reference'])),
};

/**
 * The name to pass to `formatNamed`, which is that of the lenient variant if wanted. Undefined for an unknown format.
 */
export const formatName = (format: string, lenient: boolean): string | undefined =>
  [lenient ? LENIENT + format : format, format].find((name) => Object.hasOwn(FORMATS, name));

/** Returns the format in the form that Ajv takes. Its cost is counted as quadratic, as that of some expressions is. */
export function formatNamed(name: string): Format {
  const format = FORMATS[name] ?? true;
  if (format === true || (typeof format === 'object' && 'type' in format)) return format;
  const test = asTest(format);
  return (text: string) => {
    spend(text.length ** 2);
    return test(text);
  };
}

/** Examples to show a model that got the format wrong. */
export const FORMAT_EXAMPLES: Record<string, string> = {
  date: '2025-03-31',
  time: '14:30:00Z',
  'date-time': '2025-03-31T14:30:00Z',
  duration: 'P1DT2H30M',
  uri: 'https://example.com/page',
  url: 'https://example.com/page',
  email: 'name@example.com',
  hostname: 'example.com',
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
  'json-pointer': '/items/0',
};
