// How numbers, months and the codes of languages, countries and currencies are written in widely used languages.
import { toCardinal as arabic } from 'n2words/ar-SA';
import { toCardinal as bengali } from 'n2words/bn-BD';
import { toCardinal as german } from 'n2words/de-DE';
import { toCardinal as english, toOrdinal as englishOrdinal } from 'n2words/en-US';
import { toCardinal as spanish } from 'n2words/es-ES';
import { toCardinal as persian } from 'n2words/fa-IR';
import { toCardinal as french } from 'n2words/fr-FR';
import { toCardinal as hebrew } from 'n2words/he-IL';
import { toCardinal as hindi } from 'n2words/hi-IN';
import { toCardinal as indonesian } from 'n2words/id-ID';
import { toCardinal as italian } from 'n2words/it-IT';
import { toCardinal as japanese } from 'n2words/ja-JP';
import { toCardinal as korean } from 'n2words/ko-KR';
import { toCardinal as portuguese } from 'n2words/pt-PT';
import { toCardinal as russian } from 'n2words/ru-RU';
import { toCardinal as chinese } from 'n2words/zh-Hans-CN';

const NUMBER_WRITERS: Record<string, (value: number) => string> = {
  ar: arabic,
  bn: bengali,
  de: german,
  en: english,
  es: spanish,
  fa: persian,
  fr: french,
  he: hebrew,
  hi: hindi,
  id: indonesian,
  it: italian,
  ja: japanese,
  ko: korean,
  pt: portuguese,
  ru: russian,
  zh: (value) => chinese(value, { formal: false }).replace(/^一十/, '十'),
};
const LOCALES = Object.keys(NUMBER_WRITERS);

/** People write larger numbers in digits. */
const LARGEST_IN_WORDS = 1e9;

/** Spanish for 11 and Italian for 2 are common English words, which would support those numbers in most conversations. */
const ENGLISH_WORDS = ['once', 'due'];

export function numberInWords(value: number): string[] {
  if (!Number.isInteger(value) || value > LARGEST_IN_WORDS) return [];
  const words = Object.values(NUMBER_WRITERS).map((write) => write(value));
  const informal = [english(value).replace(/^one (?=\w+$)/, 'a '), ...(value > 0 ? [englishOrdinal(value)] : [])];
  return [...words, ...informal].filter((word) => !ENGLISH_WORDS.includes(word));
}

/** `month` counts from 1. */
export const monthNames = (month: number): string[] =>
  LOCALES.flatMap((locale) =>
    (['long', 'short'] as const).map((style) =>
      new Date(2001, month - 1, 15).toLocaleString(locale, { month: style, calendar: 'gregory' }),
    ),
  );

const CODE_SHAPES = { language: /^[a-z]{2}(?:-[a-z]{2})?$/i, region: /^[a-z]{2}$/i, currency: /^[a-z]{3}$/i };

/** The names of what `code` may stand for, such as "French" and "France" for `fr`. */
export const namesOfCode = (code: string): string[] =>
  (['language', 'region', 'currency'] as const)
    .filter((type) => CODE_SHAPES[type].test(code))
    .flatMap((type) =>
      LOCALES.flatMap((locale) => {
        const key = type === 'language' ? code.slice(0, 2) : code.toUpperCase();
        return new Intl.DisplayNames(locale, { type, fallback: 'none' }).of(key) ?? [];
      }),
    );
