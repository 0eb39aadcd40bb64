import { asObject, asString, isObject, tryParse } from '../util/json/value.ts';
import type { HeaderMap } from './http.ts';

/** The `error` object of a response body. */
export interface ErrorFields {
  message: string;
  type?: unknown;
  code?: unknown;
  [more: string]: unknown;
}

interface Origin {
  headers?: HeaderMap;
  /** The upstream's own response body, which is relayed as it came. */
  body?: Buffer;
  /** The upstream sent the error as an event in a stream, so the client gets it as an event too. */
  inStream?: boolean;
  /** callsieve did not send a retry, because it would have done harm. */
  isWithheldRetry?: boolean;
}

/** An error that the client is told of in its protocol's own shape. */
export class ApiError extends Error {
  readonly status: number;
  readonly fields: ErrorFields;
  readonly origin: Origin;

  constructor(status: number, fields: ErrorFields, origin: Origin = {}) {
    super(fields.message);
    this.status = status;
    this.fields = fields;
    this.origin = origin;
  }
}

/** The errors that callsieve raises by itself, apart from a rejected reply. */
const STATUSES = {
  invalid_request: 400,
  invalid_api_key: 401,
  forbidden_origin: 403,
  unknown_route: 404,
  method_not_allowed: 405,
  request_too_large: 413,
  unsupported_encoding: 415,
  upgrade_refused: 426,
  client_left: 499,
  internal_error: 500,
  upstream_unreachable: 502,
  upstream_unreadable: 502,
  upstream_redirect: 502,
  overloaded: 503,
  shutting_down: 503,
  upstream_timeout: 504,
} as const;

export function apiError(code: keyof typeof STATUSES, message: string, headers?: HeaderMap): ApiError {
  const status = STATUSES[code];
  const type = status < 500 ? 'invalid_request_error' : 'server_error';
  return new ApiError(status, { message, type, code, param: null }, { headers });
}

export const unreadable = (cause: string): ApiError =>
  apiError('upstream_unreadable', `The upstream's reply cannot be read: ${cause}.`);

/** Reads the error in a response body or an event, in any of the shapes that servers use. */
export function readError(text: string): ErrorFields {
  // Gemini wraps its errors in a list.
  const outer = asObject([tryParse(text)].flat()[0]);
  const fields = isObject(outer.error) ? outer.error : outer;
  return { ...fields, message: asString(fields.message) ?? asString(outer.error) ?? text.slice(0, 200) };
}
