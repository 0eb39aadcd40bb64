export class JsonError extends SyntaxError {
  /** The byte at which the text stops being JSON. */
  readonly offset: number;
  /** The text was valid JSON up to `offset`, but exceeded a limit on depth or size. */
  readonly pastLimit: boolean;

  constructor(message: string, offset: number, pastLimit = false) {
    super(message);
    this.offset = offset;
    this.pastLimit = pastLimit;
  }
}

export function fail(bytes: Buffer, at: number, expected: string): never {
  throw new JsonError(at < bytes.length ? `expected ${expected}` : `it ends where ${expected} should follow`, at);
}
