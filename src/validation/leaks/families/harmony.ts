import type { Cursor } from '../cursor.ts';
import type { Dialect } from '../dialect.ts';
import { isDeclared, readName } from '../names.ts';
import { openArguments } from '../readers/plain.ts';

const TOKENS = ['<|start|>', '<|channel|>', '<|constrain|>'];
const WORDS = ['assistant', 'analysis', 'commentary', 'json', 'code'];
const MAX_HEADER_PARTS = 12;

/** When a server strips the tokens, the header's words end up attached to the name. */
const GLUED_WORDS = /(analysis|commentary)?(json)?$/;

/** The recipient may stand anywhere in the header. */
function readRecipient(cursor: Cursor): string {
  let recipient = '';
  for (let part = 0; part < MAX_HEADER_PARTS; part++) {
    if (cursor.skipSpace().eat('to=', '=')) recipient = readName(cursor);
    else if (!cursor.eat(...TOKENS, ...WORDS)) break;
  }
  return recipient;
}

/** `<|start|>assistant<|channel|>commentary to=functions.name <|constrain|>json<|message|>{...}<|call|>` */
export const harmony: Dialect = {
  name: 'Harmony',
  wrappers: ['<|end|>'],
  // Inside a line the leak starts at the `=`, so that a stream is not held back at every word "to".
  markers: ['<|start|>', '<|channel|>', '=functions.'],
  lineMarkers: ['to=', 'commentary to=', 'assistant to=', 'assistantcommentary to='],
  closers: ['<|call|>', '<|end|>'],
  open(cursor, tools, marker) {
    cursor.at -= marker.length;
    const recipient = readRecipient(cursor);
    if (!recipient) return undefined;
    const name = isDeclared(tools, recipient) ? recipient : recipient.replace(GLUED_WORDS, '');
    if (cursor.eat('<|message|>')) return openArguments(cursor, name) ?? (() => undefined);
    const vouched = TOKENS.includes(marker) || isDeclared(tools, name);
    return vouched && cursor.sees('{') ? openArguments(cursor, name) : undefined;
  },
};
