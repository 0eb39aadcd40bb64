const MIB = 2 ** 20;

/** The documented limits. Input that exceeds one of them is refused quickly. */
export const LIMITS = {
  requestBytes: 64 * MIB,
  heldReplyBytes: 32 * MIB,
  /** How deeply arguments and schemas may be nested. */
  depth: 256,
  /**
   * The keys in one call's arguments or one tool's result. JSON.parse cannot be interrupted, and with more keys it
   * would run for longer than `checkMs`.
   */
  keys: 500_000,
  /** The values in one call's arguments, one tool's result or one request, parts of which are parsed too. */
  values: 2_000_000,
  /** The characters in one tool's schema and in one pattern. Compiling them cannot be interrupted either. */
  schemaLength: 4 * MIB,
  patternLength: 20_000,
  /** The time that checking one reply may take. */
  checkMs: 1000,
  /** The most faults that are reported for one reply. */
  faults: 20,
} as const;
