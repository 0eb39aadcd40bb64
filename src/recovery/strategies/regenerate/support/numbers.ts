// The numbers that a text mentions in digits, however they are grouped or scaled.

/** Digits that follow a letter are part of a name, such as `A-7` or `utf8`, and are no quantity. */
const NUMERAL = /(?<![a-z\d]|[a-z]-)(\d+(?:[.,']\d+| \d{3}(?!\d))*) ?(%|[a-z]+|[а-я]+|[万億亿千만억천])?/g;

/** Thousands in threes, or as India groups them, with an optional fraction after the other mark. */
const GROUPED = /^(\d{1,3}([.,' ])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?$/;

/** What may follow a numeral, and the power of ten that it stands for. */
const SCALES: [RegExp, number][] = [
  [/^(?:%|percent|per|pct|prozent|pour|por)$/, -2],
  [/^(?:k|thousand|mil|mille|tausend|тыс.*|千|천)$/, 3],
  [/^[万만]$/, 4],
  [/^lakhs?$/, 5],
  [/^(?:m|mn|mio|mill?i?[oó]n\w*|milh\w+|млн|миллион.*)$/, 6],
  [/^crores?$/, 7],
  [/^[億亿억]$/, 8],
  [/^(?:b|bn|billions?|milliard\w*)$/, 9],
];

/** Every reading of a numeral, since `1,500` is 1500 in English, 1.5 in German, and may also be a list of two. */
function readingsOf(numeral: string): string[] {
  const [, whole, , fraction = '0'] = GROUPED.exec(numeral) ?? [];
  const grouped = whole ? [`${whole.replace(/\D/g, '')}.${fraction}`] : [];
  const decimal = /^\d+[.,]\d+$/.test(numeral) ? [numeral.replace(',', '.')] : [];
  const isOneNumber = (grouped.length > 0 && !numeral.includes(' ')) || /^\d+\.\d+$/.test(numeral);
  const listed = isOneNumber
    ? []
    : numeral.split(/[,' ]/).flatMap((item) => (Number(item) >= 0 ? item : item.split('.')));
  return [...grouped, ...decimal, ...listed];
}

/** `text` must be normalised. */
export function numbersIn(text: string): Set<number> {
  const numbers = new Set<number>();
  for (const [, numeral = '', unit = ''] of text.matchAll(NUMERAL)) {
    const power = SCALES.find(([words]) => words.test(unit))?.[1];
    for (const reading of readingsOf(numeral)) {
      numbers.add(Number(reading));
      if (power) numbers.add(Number(`${reading}e${power}`));
    }
  }
  return numbers;
}
