import { fileURLToPath } from 'node:url';
import type { Candidate } from './candidate.ts';
import { runExtractor } from './run-extractor.ts';

const EXTRACTOR = fileURLToPath(new URL('../../../python/extract_tools.py', import.meta.url));
const DEFAULT_PYTHON = process.platform === 'win32' ? 'python' : 'python3';

/** The Pydantic models and typed functions of a Python file, read by the user's own interpreter. */
export const fromPython = (file: string, python?: string): Promise<Candidate[]> =>
  runExtractor(python || DEFAULT_PYTHON, ['-B', EXTRACTOR], file);
