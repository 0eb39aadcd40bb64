// Classifies an upstream's errors. Servers have no error codes in common, so the text of the error is matched.
import type { ApiError } from '../core/api-error.ts';
import { offersTools } from './common/provider-tools.ts';
import type { WireRequest } from './protocol.ts';

/** Groq's and SGLang's codes, and Gemini's. */
const PARSER_CODES =
  /\b(?:tool_use_failed|output_parse_failed|malformed_tool_call|incomplete_tool_call|MALFORMED_FUNCTION_CALL)\b/;

/** Words that only a call's parser uses. Gateways put their own words before them. */
const PARSER_WORDS = [
  PARSER_CODES,
  // Ollama
  /error parsing tool call|XML syntax error|expected element type|incomplete GLM tool call|mismatched arg_key/,
  /empty function name|malformed ATEM|failed to parse Laguna|returned invalid tool call arguments/,
  // llama.cpp
  /Failed to parse (?:input at pos|tool call arguments)|output that does not match the expected|Invalid diff/,
];

/** Ollama passes on these errors of Go's as they are. They could be about anything, unless they are the whole cause. */
const BARE_PARSER_WORDS =
  /^(?:failed to parse (?:JSON|XML)|invalid character |unexpected end of JSON input|(?:unexpected )?EOF$|tool ['"].*['"] not found)/;

/** A gateway such as LiteLLM names an exception and then quotes the whole body that the server sent. */
const GATEWAY_PREFIX = /^[^"'`]{0,200}\{\s*"error"/;

const CONTEXT_IS_FULL =
  /context[ _-]?(length|window|size|limit)|(prompt|input) is too long|too many (input )?tokens|maximum (prompt|model) length|exceeds the max(imum)? (number of )?tokens/i;

const errorText = ({ fields: { code, type, message } }: ApiError) => `${code} ${type} ${message}`;

function isParserFailure({ status, message, fields: { code, type } }: ApiError, request: WireRequest): boolean {
  if (PARSER_CODES.test(`${code} ${type}`)) return true;
  const isServersFault = status >= 500;
  if (isServersFault && offersTools(request) && BARE_PARSER_WORDS.test(message)) return true;
  return PARSER_WORDS.some((pattern) => {
    const found = pattern.exec(message);
    if (!found) return false;
    if (isServersFault && found.index === 0) return true;
    // Errors often quote the request. A quotation is no parser's error, and must not be logged as a fault.
    const isInQuotes = /["'`]/.test(message.slice(0, found.index)) && !GATEWAY_PREFIX.test(message);
    return !isInQuotes && !request.body.bytes.includes(found[0]);
  });
}

/** Returns the upstream's message if it failed because its own parser could not read the model's call. */
export function parserError(error: ApiError, request: WireRequest): string | undefined {
  const isFromUpstream = error.origin.body !== undefined || error.origin.inStream !== undefined;
  return isFromUpstream && isParserFailure(error, request) ? error.message : undefined;
}

/** Servers have no common code for a refused schema, but they all name it, or the place in the request where it is. */
const ABOUT_A_SCHEMA = /schema|\$ref|\$defs|grammar|function_?declarations|\btools\b[[.]|\.parameters\b|ToolFunction/i;

/** Whether the upstream refused the schema of a tool. llama.cpp answers 500 where it cannot make a grammar of one. */
export const refusesSchema = ({ status, origin, message }: ApiError): boolean =>
  [400, 422, 500].includes(status) && origin.body !== undefined && ABOUT_A_SCHEMA.test(message);

/**
 * Whether the upstream refused what a retry added to the request. A full context does not count, because the client
 * needs to see that error in order to shorten its history.
 */
export const refusesRetry = (error: ApiError): boolean =>
  error.origin.isWithheldRetry === true ||
  ((error.status === 400 || error.status === 422) &&
    error.origin.body !== undefined &&
    !CONTEXT_IS_FULL.test(errorText(error)));
