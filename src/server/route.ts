import { unescape as percentDecode } from 'node:querystring';
import { type ApiError, apiError } from '../core/api-error.ts';
import { chat } from '../protocols/chat/chat.ts';
import { messages } from '../protocols/messages/messages.ts';
import type { Protocol } from '../protocols/protocol.ts';
import { PROTOCOLS } from '../protocols/protocols.ts';

export type Route = { protocol: Protocol } & (
  | { kind: 'checked' | 'relayed' /** Under the upstream's base URL. */; path: string }
  | { kind: 'refused'; error: ApiError }
);

const USUAL = new Map(
  PROTOCOLS.map((protocol) => [`/v1${protocol.path}`, { kind: 'checked', protocol, path: protocol.path } as const]),
);
const READING_METHODS = ['GET', 'HEAD', 'OPTIONS', 'DELETE'];
/** No server decodes a path this often. */
const DECODINGS = 4;

/** The segments of a path as the most lenient server would see them. */
function segmentsOf(path: string): string[] {
  let decoded = path;
  for (let round = 0; round < DECODINGS; round++) decoded = percentDecode(decoded);
  return decoded
    .split(/[/\\]/)
    .map((segment) => segment.replace(/[;?#\0].*/s, '').trim())
    .filter(Boolean);
}

/** The protocol whose route the segments end with, and the segments before it. */
function endingOf(segments: string[]): { protocol: Protocol; before: string[] } | undefined {
  // Routers in the style of Rails take `completions.json` for `completions`.
  const path = `/${segments.join('/')}`.toLowerCase().replace(/\.\w*$/, '');
  const protocol = PROTOCOLS.find((each) => path.endsWith(each.path));
  const isAssistants = /\/threads\/[^/]+\/messages$/.test(path);
  return protocol && !isAssistants
    ? { protocol, before: segments.slice(0, 1 - protocol.path.split('/').length) }
    : undefined;
}

function unknown(method: string, path: string, base: string): ApiError {
  const hint = path.startsWith('/api/') ? " Ollama's own API is not served: use its OpenAI-compatible one." : '';
  return apiError(
    'unknown_route',
    `No route for ${method} ${path.slice(0, 200)}. The base URL is ${base}/v1 for OpenAI clients and ${base} for Anthropic ones.${hint}`,
  );
}

/** Whatever an upstream could take for a checked route is checked or refused, never relayed. */
export function routeOf(method: string, path: string, base: () => string): Route {
  const usual = method === 'POST' && USUAL.get(path);
  if (usual) return usual;

  const segments = segmentsOf(path);
  const ending = endingOf(segments);
  const protocol = ending?.protocol ?? (segments[1] === 'messages' ? messages : chat);
  const refuse = (error: ApiError): Route => ({ kind: 'refused', protocol, error });
  if (segments.some((segment) => /^\.+$/.test(segment)))
    return refuse(apiError('invalid_request', 'A path must not hold "." or ".." segments.'));

  if (ending && !READING_METHODS.includes(method)) {
    if (method !== 'POST') return refuse(apiError('method_not_allowed', `Use POST for ${protocol.path}.`));
    // What follows the base is kept, such as Azure's /deployments/NAME.
    const baseAt = ending.before.findLastIndex((segment) => /^(v1|openai)$/i.test(segment));
    const kept = ending.before.slice(baseAt + 1).map((segment) => `/${encodeURIComponent(segment)}`);
    if (baseAt >= 0 || kept.length === 0) return { kind: 'checked', protocol, path: kept.join('') + protocol.path };
  } else if (path.startsWith('/v1/')) return { kind: 'relayed', protocol, path: path.slice('/v1'.length) };
  return refuse(unknown(method, path, base()));
}
