import type { Dialect } from '../dialect.ts';
import { readName } from '../names.ts';
import { openArgumentsAfterWord, openPlainCalls } from '../readers/plain.ts';

const FUNCTION = '<function=';

/** `<function=name>{...}</function>`, or JSON or Python after `<|python_tag|>`. */
export const llama: Dialect = {
  name: 'Llama',
  wrappers: ['<|python_tag|>'],
  markers: [FUNCTION, '<|python_tag|>', '<|python_start|>'],
  closers: ['</function>', '></function>', '<|python_end|>', '<|eom_id|>', '<|eot_id|>', '<|eom|>', '<|eot|>'],
  open(cursor, tools, marker) {
    if (marker !== FUNCTION) return openPlainCalls(cursor, tools);
    const name = readName(cursor);
    // Models often drop the closing `>`, or write another character in its place.
    cursor.eat('>', '=', ',');
    return openArgumentsAfterWord(cursor, tools, name);
  },
};
