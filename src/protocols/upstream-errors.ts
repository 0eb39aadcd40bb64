// What an upstream's error says about the model's reply. Servers have no common codes, so their words decide.
import type { ApiError } from '../core/api-error.ts';

const PARSER_FAILED = [
  /\b(tool_use_failed|output_parse_failed)\b/, // Groq
  /error parsing tool call|XML syntax error/, // Ollama
  /Failed to parse (input at pos|tool call arguments)|output that does not match the expected/, // llama.cpp
  /MALFORMED_FUNCTION_CALL/, // Gemini
];

const CONTEXT_IS_FULL =
  /context[ _-]?(length|window|size|limit)|(prompt|input) is too long|too many (input )?tokens|maximum (prompt|model) length|exceeds the max(imum)? (number of )?tokens/i;

const wordsOf = ({ fields: { code, type, message } }: ApiError) => `${code} ${type} ${message}`;

/** What the upstream said, if it failed because its own parser could not read the model's call. */
export function parserError(error: ApiError): string | undefined {
  const isUpstreams = error.origin.body !== undefined || error.origin.inStream !== undefined;
  return isUpstreams && PARSER_FAILED.some((words) => words.test(wordsOf(error))) ? error.message : undefined;
}

/** Whether the upstream refused what a retry added. A full context is for the client to hear of, so that it compacts. */
export const refusesRetry = (error: ApiError): boolean =>
  (error.status === 400 || error.status === 422) &&
  error.origin.body !== undefined &&
  !CONTEXT_IS_FULL.test(wordsOf(error));
