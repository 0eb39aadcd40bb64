import { ApiError, apiError } from '../core/api-error.ts';
import type { Sink } from '../core/events.ts';

/** The error to tell the client of. A bug of ours is logged, and its details stay in the log. */
export function toApiError(error: unknown, sink: Sink, requestId?: string): ApiError {
  if (error instanceof ApiError) return error;
  sink.emit({ event: 'internal_error', requestId, message: `${(error as Error)?.stack ?? error}` });
  return apiError('internal_error', 'callsieve failed while handling the request. Its log has the cause.');
}
