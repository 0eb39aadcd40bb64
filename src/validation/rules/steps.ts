import type { Turn } from '../../core/request.ts';
import { plural } from '../../util/text/plural.ts';
import type { Check } from '../checks/context.ts';
import { refuseCalls } from './rule.ts';

/** Refuses every call once the turn has had `limit` rounds of them. */
export const limitSteps =
  (limit: number, turn: () => Turn): Check =>
  (choice) =>
    refuseCalls(choice, 'step_limit', () => {
      if (turn().rounds.length < limit) return undefined;
      return `this turn has reached its limit of ${plural(limit, 'round')} of calls; make no more, and answer with what you have`;
    });
