import { scanText } from '../../util/json/scan.ts';
import { asString, isObject } from '../../util/json/value.ts';
import { readJson, readLiteral } from '../literals/read.ts';
import { checkCounts } from '../schema/measure.ts';
import { countSteps } from '../work.ts';

/** What a tool returned, without the wrappers that clients put around it. */
export interface Result {
  text: string;
  /** The value of the text, or undefined if it is not JSON. */
  value: unknown;
  /** An MCP wrapper marks it as an error. */
  isError: boolean;
}

const MAX_WRAPPERS = 4;
const MAX_LITERAL = 256 * 1024;

function parse(text: string): unknown {
  countSteps('textSteps', text.length);
  // Python agents often send `str(result)`, which is `{'valid': True}`.
  if (text.length <= MAX_LITERAL) return readLiteral(text)?.parse();
  const json = readJson(text);
  if (json) checkCounts(scanText(json.bytes));
  return json?.parse();
}

/**
 * The keys that MCP allows in a result. An object with any other key is the tool's own data, even if it has `content`.
 */
const MCP_KEYS = ['content', 'structuredContent', 'isError', 'resultType', '_meta', 'meta'];
const BLOCK_TYPES: unknown[] = ['text', 'image', 'audio', 'resource', 'resource_link'];

const isBlock = (block: unknown): block is { text?: unknown } =>
  isObject(block) && BLOCK_TYPES.includes(block.type) && (block.type !== 'text' || typeof block.text === 'string');

/** The text in a content block or a list of them, or undefined if `content` is neither. */
function blockText(content: unknown): string | undefined {
  const blocks: unknown[] = Array.isArray(content) ? content : [content];
  const texts = blocks.every(isBlock) ? blocks.flatMap(({ text }) => asString(text) ?? []) : [];
  return texts.length > 0 ? texts.join('\n') : undefined;
}

const isMcpResult = (value: unknown): value is Record<string, unknown> =>
  isObject(value) && Array.isArray(value.content) && Object.keys(value).every((key) => MCP_KEYS.includes(key));

function unwrap(value: unknown): string | undefined {
  if (!isMcpResult(value)) return asString(value) ?? blockText(value);
  return blockText(value.content);
}

export function readResult(wrapped: string): Result {
  const result: Result = { text: wrapped, value: parse(wrapped), isError: false };
  for (let depth = 0; depth < MAX_WRAPPERS; depth++) {
    const mcp = isMcpResult(result.value) ? result.value : undefined;
    const text = unwrap(result.value);
    result.isError ||= mcp?.isError === true;
    if (mcp?.structuredContent != null) return { ...result, text: text ?? wrapped, value: mcp.structuredContent };
    if (text === undefined) break;
    Object.assign(result, { text, value: parse(text) });
  }
  return result;
}
