const MIB = 2 ** 20;

/** The stated limits. Past each one the answer is a quick refusal. */
export const LIMITS = {
  requestBytes: 64 * MIB,
  heldReplyBytes: 32 * MIB,
  /** Of arguments and of schemas. */
  depth: 256,
  /** In one call's arguments or one tool's result. JSON.parse cannot be stopped, and more would outlast a check. */
  keys: 500_000,
  /** In those, and in a request, parts of which are parsed too. */
  values: 2_000_000,
  /** In characters, of one tool's schema and of one pattern. Reading them cannot be stopped either. */
  schemaLength: 4 * MIB,
  patternLength: 20_000,
  /** To check one reply. */
  checkMs: 1000,
  /** Reported for one reply. */
  faults: 20,
} as const;
