// Decides whether a request whose connection failed may be sent again. A server may close an idle connection just as
// we send on it, but the same error can also mean that the server read the request and then failed.
import { subscribe } from 'node:diagnostics_channel';
import type { DiagnosticsChannel } from 'undici';
import type { Chunks } from '../util/chunks.ts';
import { Json } from '../util/json/json.ts';
import { asString } from '../util/json/value.ts';

const usedSockets = new WeakSet<object>();
const requestsOnUsedSockets = new WeakSet<object>();
const errorsOnUsedSockets = new WeakSet<object>();

// undici tells only these channels which socket a request was written to.
subscribe('undici:client:sendHeaders', (message) => {
  const { request, socket } = message as DiagnosticsChannel.ClientSendHeadersMessage;
  if (usedSockets.has(socket)) requestsOnUsedSockets.add(request);
  else usedSockets.add(socket);
});
subscribe('undici:request:error', (message) => {
  const { request, error } = message as DiagnosticsChannel.RequestErrorMessage;
  if (error instanceof Error && requestsOnUsedSockets.has(request)) errorsOnUsedSockets.add(error);
});

/** Whether the server closed a connection that had already carried another request. */
export const wasStaleConnection = (error: Error & { code?: string }): boolean =>
  errorsOnUsedSockets.has(error) && ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET'].includes(error.code ?? '');

/** With these fields a request changes what the server has stored, starts a job, or brings tools that we cannot see. */
const STATEFUL_FIELDS = ['conversation', 'thread', 'background', 'container', 'mcp_servers', 'prompt'];
/** The types of the tools that the client runs, and of those with which the server only reads. */
const HARMLESS_TOOL =
  /^(function|custom|namespace|local_shell|apply_patch|(bash|text_editor|memory)_\d+|computer.*|(web|file|tool|x)_search.*|web_fetch.*)$/;

/** Whether it would do no harm if the server ran a checked request twice. */
export function isRepeatable(bytes: Chunks): boolean {
  const body = Json.tryRead(bytes);
  if (!body || STATEFUL_FIELDS.some((field) => body.get(field)?.parse())) return false;
  const tools = body.get('tools')?.items() ?? [];
  return tools.every((tool) => HARMLESS_TOOL.test(asString(tool.get('type')?.parse()) ?? 'function'));
}
