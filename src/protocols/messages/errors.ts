import { type ApiError, apiError, type ErrorFields } from '../../core/api-error.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { ErrorBody } from './wire-types.ts';

export function threadRefusal(): ApiError {
  const error = apiError(
    'invalid_request',
    'The later turns of a thread leave out its tools, so their calls could not be checked. Send the request without `thread`.',
  );
  // The Anthropic SDK's tool runner starts a thread by default. When it gets this code, it carries on without one.
  error.fields.details = { error_code: 'thread_unsupported_request' };
  return error;
}

const ANTHROPIC_ERROR_TYPES = new Map<unknown, string>([
  ['invalid_api_key', 'authentication_error'],
  ['forbidden_origin', 'permission_error'],
  ['request_too_large', 'request_too_large'],
  ['overloaded', 'overloaded_error'],
  ['server_error', 'api_error'],
]);

export function errorBody(error: ErrorFields): Unchecked<ErrorBody> {
  const type =
    ANTHROPIC_ERROR_TYPES.get(error.code) ?? ANTHROPIC_ERROR_TYPES.get(error.type) ?? error.type ?? 'api_error';
  return { type: 'error', error: { ...error, type } };
}
