import type { RetryStrategyName } from '../../core/options.ts';
import type { Strategy } from '../strategy.ts';
import { fallback } from './fallback.ts';
import { feedback } from './feedback/strategy.ts';
import { regenerate } from './regenerate/strategy.ts';
import { resample } from './resample.ts';

/** The strategies that the `recovery` setting can name. */
export const RETRY_STRATEGIES: Record<RetryStrategyName, Strategy> = { regenerate, feedback, resample, fallback };
