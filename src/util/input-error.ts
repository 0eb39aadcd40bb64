/** A mistake in what a person gave us: a flag, a setting or a file. Its message says all that they need. */
export class InputError extends Error {
  override name = 'InputError';
}
