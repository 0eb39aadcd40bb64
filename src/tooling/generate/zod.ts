import { extname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Candidate } from './candidate.ts';
import { findOptional } from './optional-dependency.ts';
import { runExtractor } from './run-extractor.ts';

/** The Zod schemas that a JavaScript or TypeScript module exports. */
export function fromZod(file: string): Promise<Candidate[]> {
  const loader = /\.[cm]?js$/.test(file) ? [] : ['--import', pathToFileURL(findOptional('tsx', file)).href];
  const extractor = join(import.meta.dirname, `zod-extractor${extname(import.meta.filename)}`);
  return runExtractor(process.execPath, [...process.execArgv, ...loader, extractor], file);
}
