import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { unreadable } from '../core/api-error.ts';

const DECODERS = new Map<string, (() => Transform) | undefined>([
  ['gzip', zlib.createUnzip],
  ['x-gzip', zlib.createUnzip],
  ['deflate', zlib.createUnzip],
  ['br', zlib.createBrotliDecompress],
  // Node has zstd only from version 22.15 on.
  ['zstd', (zlib as { createZstdDecompress?: () => Transform }).createZstdDecompress],
]);

/** Returns a decompressor for a reply that came compressed, which some servers do although we ask them not to. */
export function decoderFor(contentEncoding: unknown): Transform | undefined {
  const name = `${contentEncoding ?? ''}`.toLowerCase();
  if (name === '' || name === 'identity') return undefined;
  const create = DECODERS.get(name);
  if (!create) throw unreadable(`it is compressed with ${name}`);
  return create();
}
