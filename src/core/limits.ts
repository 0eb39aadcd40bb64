const MIB = 2 ** 20;

/** The documented limits. Input that exceeds one of them is refused quickly. */
export const LIMITS = {
  requestBytes: 64 * MIB,
  heldReplyBytes: 32 * MIB,
  /** How deeply arguments and schemas may be nested. */
  depth: 256,
  /** The keys in one call's arguments or one tool's result. */
  keys: 500_000,
  /** The values in one call's arguments, one tool's result or one request, parts of which are parsed too. */
  values: 2_000_000,
  /** The characters in one tool's schema and in one pattern. */
  schemaLength: 4 * MIB,
  patternLength: 20_000,
  /** The subschemas in one tool's schema. Dynamic references can make several of one. */
  subschemas: 250_000,
  /** The parts of one pattern with its counted repeats written out, and the choices that one search keeps open. */
  patternParts: 250_000,
  patternChoices: 4_000_000,
  /** The work of checking one reply: visits to parts of schemas and values, steps of patterns, and characters read. */
  schemaSteps: 20_000_000,
  patternSteps: 20_000_000,
  textSteps: 200_000_000,
  /** The processor time after which a worker is stopped, should its work be of a kind that is not counted. */
  workerCpuSeconds: 60,
  /** The most faults that are reported for one reply. */
  faults: 20,
} as const;
