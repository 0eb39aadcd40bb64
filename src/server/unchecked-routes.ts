// Says which relayed requests could bring tool calls back to the client. Paths here are decoded and in lower case.
import { type ApiError, apiError } from '../core/api-error.ts';
import type { Json } from '../util/json/json.ts';

/** These store or measure a request, or take no tools at all. */
const MAKES_NO_CALLS =
  /[/:](count_?tokens|input_tokens|compact|(de)?tokenize|apply-template|render|embed(dings)?|(batch)?embedcontents?|rerank|moderations|completions|api\/(generate|show|create))$|\/(audio|images|vector_stores|fine_tuning|evals)(\/|$)/;
/** These take a file, which may be JSON but is not a request. */
const UPLOAD = /\/(files|uploads|blobs)(\/|$)/;
/** These APIs deliver their calls in a later request or over another connection, and have no checked counterpart. */
const CALLS_COME_LATER = /\/(batches|assistants|threads|realtime|cachedcontents)(\/|$)|:batchgeneratecontent$/;

/** Where the APIs that we do not check list their tools. The last is Amazon Bedrock's. */
const TOOL_LISTS = ['/tools', '/functions', '/toolConfig/tools'];

export const isUpload = (path: string): boolean => UPLOAD.test(path);

export function callsOn(path: string): 'none' | 'later' | 'possible' {
  if (CALLS_COME_LATER.test(path)) return 'later';
  return MAKES_NO_CALLS.test(path) || isUpload(path) ? 'none' : 'possible';
}

export const hasTools = (body: Json | undefined): boolean =>
  TOOL_LISTS.some((pointer) => (body?.at(pointer)?.members().length ?? 0) > 0);

const USE_A_CHECKED_ROUTE =
  'Use POST /v1/chat/completions, which most servers have (Gemini under /v1beta/openai), or else /v1/responses, /v1/messages or /api/chat.';

export const toolsRefused = (request: string): ApiError =>
  apiError('invalid_request', `callsieve cannot check the tool calls of ${request}. ${USE_A_CHECKED_ROUTE}`);

export const unreadableRefused = (request: string): ApiError =>
  apiError(
    'invalid_request',
    `callsieve cannot tell whether ${request} offers tools, because its body is compressed, too large or not valid JSON. ${USE_A_CHECKED_ROUTE}`,
  );
