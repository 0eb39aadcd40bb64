import type { ErrorFields } from '../../core/api-error.ts';

/** Ollama's clients need `error` to be a string, so the code and the faults stand beside it. */
export const errorBody = ({ message, param: _param, error: _error, ...details }: ErrorFields) => ({
  error: message,
  ...details,
});
