// What events keep of an error. An upstream's message may quote the request or its key, and events hold neither.
import { ApiError } from '../core/api-error.ts';
import type { Failure } from '../core/events.ts';
import type { WireRequest } from '../protocols/protocol.ts';
import { clip } from '../util/text/clip.ts';
import type { RequestContext } from './request-context.ts';

const MESSAGE_LENGTH = 300;
/** This many characters in common with the request are taken to be a quotation from it. */
const QUOTATION_LENGTH = 20;

/** Ends the message where it starts to dump an object, or to repeat any part of the request but the model's name. */
function withoutQuotation(message: string, request: WireRequest): string {
  const masked = message.replaceAll(request.model || ' ', (name) => ' '.repeat(name.length));
  const userText = request.turn().userText.trim();
  for (const { index } of masked.matchAll(/\{|(?<![a-z\d])\S/gi)) {
    const rest = masked.slice(index);
    const piece = rest.slice(0, QUOTATION_LENGTH);
    const quotesUser = userText !== '' && rest.startsWith(userText) && !/^\w/.test(rest.slice(userText.length));
    const quotesBody = piece.length === QUOTATION_LENGTH && request.body.source.includes(piece);
    if (rest.startsWith('{') || quotesUser || quotesBody) return `${message.slice(0, index)}…`;
  }
  return message;
}

function upstreamCause({ status, fields, origin }: ApiError, { request, settings }: RequestContext): string {
  const code = [fields.code, fields.type].find((name) => typeof name === 'string' && /^[a-z_]{1,64}$/i.test(name));
  const what = `The upstream ${origin.body ? `answered ${status}` : 'sent an error'}${code ? ` (${code})` : ''}`;
  // A refusal of a key often quotes that key.
  const keepsWords = settings.capture === 'calls' && status !== 401 && status !== 403;
  const words = keepsWords && withoutQuotation(clip(fields.message.trim(), MESSAGE_LENGTH), request);
  return words ? `${what}: ${words}` : `${what}.`;
}

export function recordFailure(error: unknown, context: RequestContext): Failure {
  if (!(error instanceof ApiError))
    return { error: 'internal_error', cause: 'callsieve failed. Its log has the cause.' };
  const { status, fields, origin } = error;
  if (!origin.body && origin.inStream === undefined) {
    // Our own messages put quotation marks only around a piece of an unreadable reply.
    return { error: `${fields.code}`, cause: fields.message.replace(/".*/s, '…') };
  }
  return { error: origin.body ? `upstream_${status}` : 'upstream_error', cause: upstreamCause(error, context) };
}
