import type { Strategy } from '../strategy.ts';

/** Sends the same request again. */
export const resample: Strategy = (_failed, { retry, firstBody }) => retry({ body: firstBody });
