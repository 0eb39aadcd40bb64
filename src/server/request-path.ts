import type { IncomingMessage } from 'node:http';
import { unescape as percentDecode } from 'node:querystring';
import { clip } from '../util/text/clip.ts';

/** A path may be percent-decoded by several servers in a row. No real chain decodes it this often. */
const DECODING_ROUNDS = 4;
const MAX_QUOTED_LENGTH = 200;

/** Splits a path into segments as the most lenient server would. */
export function segmentsOf(path: string): string[] {
  let decoded = path;
  for (let round = 0; round < DECODING_ROUNDS; round++) decoded = percentDecode(decoded);
  return decoded
    .split(/[/\\]/)
    .map((segment) => segment.replace(/[;?#\0].*/s, '').trim())
    .filter(Boolean);
}

/**
 * Returns the one spelling of all those that a server could take for the same path. The extension is dropped because
 * routers in the style of Rails take `completions.json` for `completions`.
 */
export const normalisePath = (path: string): string =>
  `/${segmentsOf(path).join('/')}`.toLowerCase().replace(/\.\w*$/, '');

/** The method and path, for a message. The query is left out, because it may hold a key. */
export const describeRequest = ({ method, url = '' }: IncomingMessage): string =>
  `${method} ${clip(url.split('?', 1)[0] as string, MAX_QUOTED_LENGTH)}`;
