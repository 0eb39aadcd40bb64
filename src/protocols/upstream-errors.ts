// Classifies an upstream's errors. Servers have no error codes in common, so the text of the error is matched.
import type { ApiError } from '../core/api-error.ts';

const PARSER_FAILED = [
  /\b(tool_use_failed|output_parse_failed)\b/, // Groq
  /error parsing tool call|XML syntax error/, // Ollama
  /Failed to parse (input at pos|tool call arguments)|output that does not match the expected/, // llama.cpp
  /MALFORMED_FUNCTION_CALL/, // Gemini
];

const CONTEXT_IS_FULL =
  /context[ _-]?(length|window|size|limit)|(prompt|input) is too long|too many (input )?tokens|maximum (prompt|model) length|exceeds the max(imum)? (number of )?tokens/i;

const errorText = ({ fields: { code, type, message } }: ApiError) => `${code} ${type} ${message}`;

/** Returns the upstream's message if it failed because its own parser could not read the model's call. */
export function parserError(error: ApiError): string | undefined {
  const isFromUpstream = error.origin.body !== undefined || error.origin.inStream !== undefined;
  return isFromUpstream && PARSER_FAILED.some((pattern) => pattern.test(errorText(error))) ? error.message : undefined;
}

/**
 * Whether the upstream refused what a retry added to the request. A full context does not count, because the client
 * needs to see that error in order to shorten its history.
 */
export const refusesRetry = (error: ApiError): boolean =>
  (error.status === 400 || error.status === 422) &&
  error.origin.body !== undefined &&
  !CONTEXT_IS_FULL.test(errorText(error));
