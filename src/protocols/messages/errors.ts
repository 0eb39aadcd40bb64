import { type ApiError, apiError, type ErrorFields } from '../../core/api-error.ts';
import type { Fields } from '../../util/json/value.ts';

export function threadRefusal(): ApiError {
  const error = apiError(
    'invalid_request',
    'The later turns of a thread leave out its tools, so their calls could not be checked. Send the request without `thread`.',
  );
  // The SDK's tool runner starts a thread by default. At this code it goes on without one.
  error.fields.details = { error_code: 'thread_unsupported_request' };
  return error;
}

const TYPES = new Map<unknown, string>([
  ['invalid_api_key', 'authentication_error'],
  ['forbidden_origin', 'permission_error'],
  ['request_too_large', 'request_too_large'],
  ['overloaded', 'overloaded_error'],
  ['server_error', 'api_error'],
]);

export function errorBody(error: ErrorFields): Fields {
  const type = TYPES.get(error.code) ?? TYPES.get(error.type) ?? error.type ?? 'api_error';
  return { type: 'error', error: { ...error, type } };
}
