import type { RequestContext } from '../../request-context.ts';
import type { Strategy } from '../../strategy.ts';
import { repairAsync } from '../../worker/offload.ts';
import { withChoices } from '../edit-candidate.ts';

/** Corrects the slips that have one reading. It asks no model, so it needs nothing but the settings. */
export const repair: Strategy<Pick<RequestContext, 'settings'>> = async (failed, { settings }) => {
  const repaired = await repairAsync(failed, settings.skipRepairs);
  const candidate = repaired && withChoices(failed, repaired.choices);
  return candidate && { ...candidate, repairSteps: repaired.steps };
};
