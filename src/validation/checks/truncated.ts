import type { Finding } from '../../core/fault.ts';
import type { Call, Choice } from '../../core/reply.ts';
import type { ModelRequest } from '../../core/request.ts';
import { aboutCall, type CheckContext } from './context.ts';

/**
 * Whether the reply was cut short. Some servers give a normal finish reason, so the token count is checked too.
 */
export function wasCut({ finish }: Choice, { request: { maxTokens }, usage, choices }: CheckContext): boolean {
  // The count is the sum over all choices, so it proves a cut only if every choice used its whole limit.
  // A count above the limit shows that the server ignored the limit, as Ollama does.
  return (
    finish === 'cut' ||
    (usage !== undefined && maxTokens !== undefined && maxTokens > 0 && usage.output === maxTokens * choices)
  );
}

export function truncated(call: Call, { maxTokens }: ModelRequest): Finding {
  if (call.cutBy !== undefined)
    return aboutCall(
      call,
      'truncated_call',
      `the reply stopped before the call was complete (${call.cutBy}); send the whole call again`,
    );
  const limit = maxTokens ? `the limit of ${maxTokens} output tokens` : 'the output limit';
  const message = `the call was cut off at ${limit}; send shorter arguments, splitting long content into smaller pieces over several turns`;
  return aboutCall(call, 'truncated_call', message);
}
