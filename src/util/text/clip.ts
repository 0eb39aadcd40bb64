/** `text` cut to at most `length` UTF-16 units, with an ellipsis where it was cut. A surrogate pair is never split. */
export const clip = (text: string, length: number): string =>
  text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
