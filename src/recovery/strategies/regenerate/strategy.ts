import type { Strategy } from '../../strategy.ts';
import { planFor } from './targets.ts';

/** Asks for only the faulty calls again, under the server's grammar, and keeps everything that was valid. */
export const regenerate: Strategy = async (failed, context) => {
  const { grammarSupport, about, request, settings } = context;
  if (grammarSupport.refusedBy(about.upstream, request.model) === 'schema') return undefined;
  const plan = await planFor(failed, settings);
  if (!plan) return undefined;
  // The rest is loaded on first need, because it brings number words in many languages with it.
  const { regenerateReply } = await import('./regenerate-reply.ts');
  return regenerateReply(failed, plan, context);
};
