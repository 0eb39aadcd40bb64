import type { Strategy } from '../../strategy.ts';

export const regenerate: Strategy = async () => undefined;
