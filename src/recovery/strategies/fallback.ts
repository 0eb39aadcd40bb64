import type { Choice } from '../../core/reply.ts';
import { wasCut } from '../../validation/checks/truncated.ts';
import { checkContextFor } from '../../validation/judge.ts';
import type { Strategy } from '../strategy.ts';
import { withUnseenContent } from './edit-candidate.ts';

/** Sends the same request to another model, on the request's own server or on another. */
export const fallback: Strategy = async (failed, context) => {
  const { settings, protocol, firstBody, fallbackUpstream: upstream } = context;
  const model = settings.fallback?.model;
  const body = model ? firstBody.with({ model }) : firstBody;
  if (!upstream) return model ? context.retry({ body }) : undefined;

  // The client's next turn goes to its own server, which would refuse another's ids and signed reasoning.
  // So only the calls and the text are taken from the other server's reply.
  const portableBody = failed.reply.choices.length === 1 && protocol.forOtherServer(body);
  if (!portableBody) return undefined;
  const reply = await context.askUnseen({ body: portableBody, upstream });
  const choice = reply.choices[0] as Choice;
  const isCut = wasCut(choice, checkContextFor(reply, failed.validation));
  return withUnseenContent(failed, isCut ? { ...choice, finish: 'cut' } : choice) ?? context.drop('ids_stored');
};
