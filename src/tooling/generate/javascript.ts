import { extname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Candidate } from './candidate.ts';
import { findOptional } from './optional-dependency.ts';
import { runExtractor } from './run-extractor.ts';

/** The tools and Zod schemas that a JavaScript or TypeScript module exports. */
export function fromModule(file: string): Promise<Candidate[]> {
  const loader = /\.[cm]?js$/.test(file) ? [] : ['--import', pathToFileURL(findOptional('tsx', file)).href];
  const extractor = join(import.meta.dirname, `module-extractor${extname(import.meta.filename)}`);
  // The flag lets the extractor resolve a package from the user's module, and so get the copy that the module uses.
  const flags = [...process.execArgv, '--experimental-import-meta-resolve', ...loader];
  return runExtractor(process.execPath, [...flags, extractor], file);
}
