import type { RetryStrategyName } from '../../core/options.ts';
import type { Strategy } from '../strategy.ts';
import { feedback } from './feedback/strategy.ts';
import { resample } from './resample.ts';

/** The strategies that the `recovery` setting can name. */
export const RETRY_STRATEGIES: Record<RetryStrategyName, Strategy> = { feedback, resample };
