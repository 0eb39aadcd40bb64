import type { Finding } from '../../core/fault.ts';
import type { Call, Choice } from '../../core/reply.ts';
import type { ModelRequest } from '../../core/request.ts';
import { aboutCall, type CheckContext } from './context.ts';

/** Some servers end a cut reply as if it were whole, and only the token count tells. */
export function wasCut({ finish }: Choice, { request: { maxTokens }, usage, choices }: CheckContext): boolean {
  // The count is the sum over all choices, so it proves a cut only if each used all that it had.
  return (
    finish === 'cut' ||
    (usage !== undefined && maxTokens !== undefined && maxTokens > 0 && usage.output >= maxTokens * choices)
  );
}

export function truncated(call: Call, { maxTokens }: ModelRequest): Finding {
  const limit = maxTokens ? `the limit of ${maxTokens} output tokens` : 'the output limit';
  const message = `the call was cut off at ${limit}; send shorter arguments, splitting long content into smaller pieces over several turns`;
  return aboutCall(call, 'truncated_call', message);
}
