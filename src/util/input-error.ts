/** A mistake in a user's flag, setting or file. The message is complete, and is shown without a stack trace. */
export class InputError extends Error {
  override name = 'InputError';
}
