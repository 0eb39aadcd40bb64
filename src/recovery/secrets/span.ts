/** Where a secret stands in a text. */
export interface Span {
  start: number;
  end: number;
  /** It is a JSON number, so its mask needs quotes if the text is to stay JSON. */
  isNumber?: boolean;
}

export const MASK = '[masked]';

/** Replaces the spans, which may overlap and come in any order. */
export function maskSpans(text: string, spans: Span[]): string {
  let masked = '';
  let at = 0;
  for (const { start, end, isNumber } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= at) masked += text.slice(at, start) + (isNumber ? `"${MASK}"` : MASK);
    at = Math.max(at, end);
  }
  return masked + text.slice(at);
}
