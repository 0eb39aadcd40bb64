import type { Candidate } from './candidate.ts';

/** A file that has a framework's tools has said what its tools are. Its other functions and schemas are helpers. */
export function preferFrameworkTools(candidates: Candidate[]): Candidate[] {
  const toolNames = new Set(candidates.filter(({ origin }) => origin === 'framework').map(({ name }) => name));
  if (toolNames.size === 0) return candidates;
  return candidates.flatMap((candidate) => {
    if (candidate.origin) return [candidate];
    // A function or schema with a tool's name is that tool's implementation.
    if (toolNames.has(candidate.name)) return [];
    return [{ ...candidate, skipReason: "it is not one of the file's tool objects" }];
  });
}
