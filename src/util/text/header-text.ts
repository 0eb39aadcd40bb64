import { StringDecoder } from 'node:string_decoder';

/**
 * Node reads a header's bytes as Latin-1. Browsers and Python send Latin-1, but curl and most other clients send UTF-8,
 * so bytes that are valid UTF-8 are read as that. A last character that was cut in half is left out.
 */
export function headerText(value: string): string {
  if (!/[\x80-\xff]/.test(value) || /[\u0100-\uffff]/.test(value)) return value;
  const decoded = new StringDecoder('utf8').write(Buffer.from(value, 'latin1'));
  return /[\x80-\uffff]/.test(decoded) && !decoded.includes('\ufffd') ? decoded : value;
}
