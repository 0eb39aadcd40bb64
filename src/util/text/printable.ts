/**
 * Escapes the control characters in text from users or models, so that it cannot drive a terminal or reorder a page.
 */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (control) =>
    control === '\n' ? '\\n' : `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** The same for text whose line breaks should stay. */
export const printableLines = (text: string): string => text.split('\n').map(printable).join('\n');
