// Splitting text in any script into words and numbers, so that two spellings of one thing compare as equal.

const DIGIT = /\p{Nd}/u;
const HAN_NUMERALS = '零〇一二三四五六七八九十百千万億亿';
const TOKEN = new RegExp(
  String.raw`\d+|\p{Script=Latin}+|[${HAN_NUMERALS}]+|(?:(?![\p{Script=Latin}${HAN_NUMERALS}])\p{L})+`,
  'gu',
);

/** Unicode lays each script's digits out in a run from zero to nine, so a digit's value is its place in that run. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0) as number;
  let before = 0;
  while (DIGIT.test(String.fromCodePoint(code - before - 1))) before++;
  return `${before % 10}`;
}

const VARIANTS: Record<string, string> = { 两: '二', 兩: '二', 萬: '万', '٫': '.', '٬': ',', '٪': '%' };

/** The text in lower case, without accents, and with the digits of every script as ASCII ones. */
export const normalise = (text: string): string =>
  text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\0-\x7f]/gu, (character) => {
      if (/\p{M}/u.test(character)) return '';
      return DIGIT.test(character) ? asciiDigit(character) : (VARIANTS[character] ?? character);
    })
    .normalize('NFC');

/** The runs of digits and of letters in normalised text. Chinese, Japanese and Thai give whole clauses as one run. */
export const tokensOf = (normalised: string): string[] => normalised.match(TOKEN) ?? [];

/** The words of a name such as `hasGarage` or `AIR_DRY`, or of ordinary text. */
export const wordsOf = (text: string): string[] => tokensOf(normalise(text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')));
