import { tryParse } from '../util/json/value.ts';
import { allows, type Shape } from './schema.ts';

/** Reads the text of a flag or a variable as its setting's type. Text that does not fit is left for validation. */
export function fromText(text: string, shape: Shape | undefined): unknown {
  if (allows(shape, 'boolean') && /^(true|yes|on|1)$/i.test(text)) return true;
  if (allows(shape, 'boolean') && /^(false|no|off|0)$/i.test(text)) return false;
  if ((allows(shape, 'integer') || allows(shape, 'number')) && /^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  if ((allows(shape, 'array') || allows(shape, 'object')) && /^[[{]/.test(text)) return tryParse(text) ?? text;
  if (!allows(shape, 'array')) return text;
  return text
    .split(/[,\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
}
