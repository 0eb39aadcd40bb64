import type { Format } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { countSteps, leaveMainThread } from '../work.ts';
import { lenientFormats } from './lenient-formats.ts';
import { checkPatternLength } from './pattern/pattern.ts';

type Test = (text: string) => boolean;

const LENIENT = 'lenient ';
/** The tests run on JavaScript's own engines, whose steps cannot be counted, so a long text goes to a worker. */
const MAIN_THREAD_LENGTH = 4096;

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

const STANDARD: Record<string, Format> = {
  ...fullFormats,
  // The `url` of ajv-formats is slow and refuses localhost, and its `byte` accepts any text that has one valid line.
  url: isUrl,
  byte: isBase64,
  regex: isRegex,
};

const standardTest = (name: string) => asTest(STANDARD[name] as Format);

const FORMATS = { ...STANDARD };
for (const [name, isAccepted] of Object.entries(lenientFormats(standardTest))) {
  const isStandard = standardTest(name);
  FORMATS[LENIENT + name] = (text: string) => isStandard(text) || isAccepted(text);
}

/**
 * The name to pass to `formatNamed`, which is that of the lenient variant if wanted. Undefined for an unknown format.
 */
export const formatName = (format: string, lenient: boolean): string | undefined =>
  [lenient ? LENIENT + format : format, format].find((name) => Object.hasOwn(FORMATS, name));

/** Returns the format in the form that Ajv takes. */
export function formatNamed(name: string): Format {
  const format = FORMATS[name] ?? true;
  if (format === true || (typeof format === 'object' && 'type' in format)) return format;
  const test = asTest(format);
  return (text: string) => {
    if (text.length > MAIN_THREAD_LENGTH) leaveMainThread();
    countSteps('textSteps', text.length);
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
