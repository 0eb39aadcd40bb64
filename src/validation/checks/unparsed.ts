import { clip } from '../../util/text/clip.ts';
import type { Check } from './context.ts';

/**
 * A parser's error is clipped, because it often quotes all that the model wrote and models imitate long bad samples.
 */
const ERROR_LENGTH = 200;

/**
 * Reports a call that the upstream failed to parse, or that its finish reason announces but the reply does not contain.
 */
export const checkUnparsed: Check = ({ parserError, finish, calls, serverCalls, text, hasOtherContent }) => {
  const isLost =
    finish === 'calls' && calls.length === 0 && !serverCalls?.length && !hasOtherContent && text.trim() === '';
  if (parserError === undefined && !isLost) return [];
  const detail = parserError ? ` (${clip(parserError.replace(/\s+/g, ' ').trim(), ERROR_LENGTH)})` : '';
  const message = `the server could not read the tool call${detail}; send it again with a declared tool's name and one JSON object of arguments`;
  return [{ code: 'unparsed_call', tool: null, path: null, message }];
};
