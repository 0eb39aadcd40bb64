// What pydantic and Zod accept beyond the standards. A tool that is written with either runs with these values.
import { readPattern } from './pattern/pattern.ts';

type Test = (text: string) => boolean;

const TIME = /^(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?(?:z|[+\u2212-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?$/i;
const MIDNIGHT = /^00:00(?::00(?:[.,]0+)?)?(?![:.,\d])/;

const ISO_DURATION = /^[+-]?P(?=T?\d)(?:\d+(?:[.,]\d*)?[YMWD])*(?:T(?:\d+(?:[.,]\d*)?[HMS])*)?$/;
/** Python writes a `timedelta` as `1 day, 2:30:00`. */
const CLOCK_DURATION = /^[+-]?(?=\d)(?:\d+ ?d(?:ays?)?,? ?)?(?:\d+:[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?)?$/i;

const UUID = /^(?:[\da-f]{32}|\{[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\})$/i;
const NAMED_ADDRESS = /^[^<>@]*<([^<>]+)>$/;
const NOT_ASCII = /[^\s\p{ASCII}]/gu;

/** Only what comes before a URL's path can be invalid, and converting a very long host name takes quadratic time. */
const URL_START = 2048;

/** Both libraries parse URLs as browsers do. */
function isWebUrl(text: string): boolean {
  try {
    return Boolean(new URL(text.slice(0, URL_START)));
  } catch {
    return false;
  }
}

/** Takes the tests of the standard formats, and gives a further test for each format that has a lenient reading. */
export function lenientFormats(standard: (format: string) => Test): Record<string, Test> {
  const [isDate, isEmail, isIpv6] = [standard('date'), standard('email'), standard('ipv6')];
  const [isReference, isTime, isDateTime] = [
    standard('uri-reference'),
    standard('iso-time'),
    standard('iso-date-time'),
  ];
  const isDateAndTime: Test = (text) =>
    isDate(text.slice(0, 10)) && /[Tt _]/.test(text.charAt(10)) && TIME.test(text.slice(11));
  return {
    time: (text) => TIME.test(text) || isTime(text),
    date: (text) => isDateAndTime(text) && MIDNIGHT.test(text.slice(11)),
    'date-time': (text) => isDate(text) || isDateAndTime(text) || isDateTime(text),
    duration: (text) => ISO_DURATION.test(text) || CLOCK_DURATION.test(text),
    uri: isWebUrl,
    url: (text) => /^(?:https?|ftp):\/\/[^/?#]/i.test(text) && isWebUrl(text),
    'uri-reference': (text) =>
      isWebUrl(text) || isReference(text.replace(NOT_ASCII, '%20').replace(/[[\]|^{}]/g, '%20')),
    email: (text) => isEmail((NAMED_ADDRESS.exec(text.trim())?.[1] ?? text).trim().replace(NOT_ASCII, 'a')),
    uuid: (text) => UUID.test(text),
    ipv6: (text) => isIpv6(text.replace(/%[^%/]+$/, '')),
    regex: (text) => readPattern(text) !== undefined,
  };
}
