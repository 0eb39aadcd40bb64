// A grammar forces the model to write a value even where nobody gave one. This says whether somebody did.
import { monthNames, namesOfCode, numberInWords } from './languages.ts';
import { numbersIn } from './numbers.ts';
import { normalise, tokensOf, wordsOf } from './words.ts';

/** Of a longer conversation only the start, with the system prompt, and the end are searched. */
const SEARCHED = { start: 50_000, end: 250_000 };

const DATE_AND_TIME = /^(?:(\d{4})-(\d\d)-(\d\d))?[T ]?(?:(\d\d?):(\d\d)(?::00(?:\.0+)?)?(?:Z|[+-]00:00)?)?$/;
/** No spaces, and a digit or a mark that words do not have: an id, an address, a path or a URL. */
const IDENTIFIER = /^(?=\S*[\d@/\\._:])\S+$/;
/** The parts of a path or a URL may come from different places in the conversation. */
const IDENTIFIER_PARTS = /^https?:\/\/(?:www\.)?|[/\\?&=,]/;

const isLatin = (token: string) => /^[\d\p{Script=Latin}]/u.test(token);

/** Text that the model composes, such as a message or a file, as opposed to a name that it must take from somewhere. */
export const isFreeText = (text: string): boolean =>
  text.includes('\n') ||
  text.trim().split(/\s+/, 5).length >= 5 ||
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]{12}/u.test(text);

interface Index {
  /** The text's tokens with one space around each. */
  tokens: string;
  numbers: Set<number>;
}

function indexOf(text: string): Index {
  const isLong = text.length > SEARCHED.start + SEARCHED.end;
  const normalised = normalise(isLong ? `${text.slice(0, SEARCHED.start)} ${text.slice(-SEARCHED.end)}` : text);
  return { tokens: ` ${tokensOf(normalised).join(' ')} `, numbers: numbersIn(normalised) };
}

/** A text in which to look for values. */
export class Evidence {
  readonly #readText: () => string;
  #index?: Index;

  constructor(readText: () => string) {
    this.#readText = readText;
  }

  /** The text is read on first need, because a long one takes milliseconds and many calls bring no new value. */
  get #indexed(): Index {
    this.#index ??= indexOf(this.#readText());
    return this.#index;
  }

  /** `literal` is the number as JSON. Its sign may be given in other words, such as "west" or "below zero". */
  hasNumber(literal: string): boolean {
    const value = Math.abs(Number(literal));
    // A double cannot tell long ids apart, so those are compared digit by digit.
    if (value > Number.MAX_SAFE_INTEGER) return this.#hasPhrase(literal);
    return this.#indexed.numbers.has(value) || numberInWords(value).some((words) => this.#hasPhrase(words, true));
  }

  /** `isListed` says that the text is one of an enum's values, which are names for ideas and not ids. */
  hasText(text: string, isListed = false): boolean {
    if (/^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(text) && this.hasNumber(text)) return true;
    if (this.#hasPhrase(text) || this.#hasDateAndTime(text)) return true;
    if (namesOfCode(text).some((name) => this.hasMostWords(name))) return true;
    if (!isListed && IDENTIFIER.test(text)) {
      const parts = text.split(IDENTIFIER_PARTS).filter((part) => wordsOf(part).length > 0);
      // A path of marks alone, such as `.`, names nothing that could be made up.
      return parts.every((part) => this.#hasPhrase(part));
    }
    // What follows a comma only says where or which, as in "Berkeley, CA".
    return this.hasMostWords(text.replace(/,[^,\d]*$/, ''));
  }

  /** Whether every number in `text` and more than half of its words are mentioned, in any inflection. */
  hasMostWords(text: string): boolean {
    const all = wordsOf(text);
    const numbers = all.filter((word) => /^\d/.test(word));
    const words = all.filter((word) => !/^\d/.test(word) && (word.length > 2 || !isLatin(word)));
    if (!numbers.every((number) => this.#hasPhrase(number) || this.hasNumber(number))) return false;
    if (words.length === 0) return numbers.length > 0;
    return words.filter((word) => this.#hasWord(word)).length > words.length / 2;
  }

  /** Whether the text speaks of a switch such as `include_images`, whose last word says what it is about. */
  hasTopic(key: string): boolean {
    const topic = wordsOf(key).findLast((word) => !/^(?:enabled|allowed|disabled|only|flag)$/.test(word));
    return topic !== undefined && this.#hasWord(topic);
  }

  /** Other scripts join words without spaces or attach particles to them, so there a word may be part of a token. */
  #hasPhrase(text: string, asWholeTokens = false): boolean {
    const tokens = tokensOf(normalise(text));
    const edge = (token = '') => (asWholeTokens || isLatin(token) ? ' ' : '');
    return tokens.length > 0 && this.#indexed.tokens.includes(edge(tokens[0]) + tokens.join(' ') + edge(tokens.at(-1)));
  }

  /** An ending of up to two letters may differ, so that "archived" supports `archive`. */
  #hasWord(word: string): boolean {
    if (!isLatin(word)) return this.#indexed.tokens.includes(word.length > 2 ? word.slice(0, -1) : word);
    if (word.length < 4)
      return this.#indexed.tokens.includes(` ${word} `) || this.#indexed.tokens.includes(` ${word}s `);
    return this.#indexed.tokens.includes(` ${word.slice(0, Math.max(4, word.length - 2))}`);
  }

  #hasDateAndTime(text: string): boolean {
    const [, year, month, day, hour, minute = '0'] = DATE_AND_TIME.exec(text) ?? [];
    if (!year && !hour) return false;
    const hasMonth = () =>
      this.hasNumber(`${month}`) || monthNames(Number(month)).some((name) => this.hasMostWords(name));
    if (year && !(this.hasNumber(year) && this.hasNumber(`${day}`) && hasMonth())) return false;
    if (!hour || (year && Number(hour) + Number(minute) === 0)) return true;
    const hasHour = this.hasNumber(hour) || (Number(hour) > 12 && this.hasNumber(`${Number(hour) - 12}`));
    return hasHour && (Number(minute) === 0 || this.hasNumber(minute));
  }
}
