import type { Strategy } from '../../strategy.ts';
import { planFor } from './targets.ts';

/** Asks for only the faulty calls again, under the server's grammar, and keeps everything that was valid. */
export const regenerate: Strategy = async (failed, context) => {
  if (context.refusals.has(context, 'grammar')) return undefined;
  const plan = await planFor(failed, context.settings);
  if (!plan) return undefined;
  // The rest is loaded on first need, because it brings number words in many languages with it.
  const { regenerateReply } = await import('./regenerate-reply.ts');
  return regenerateReply(failed, plan, context);
};
