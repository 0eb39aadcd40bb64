import type { RequestSettings } from '../../core/options.ts';

/** One way to deal with an invalid reply. */
export interface Arm {
  name: string;
  title: string;
  settings: Partial<RequestSettings>;
}

export const ARMS = [
  { name: 'none', title: 'no proxy', settings: { mode: 'observe' } },
  { name: 'repair', title: 'repair alone', settings: { repair: true, retries: 0 } },
  { name: 'again', title: 'asking again', settings: { recovery: ['resample'] } },
  { name: 'feedback', title: 'feedback', settings: { recovery: ['feedback'] } },
  { name: 'both', title: 'feedback and repair', settings: { repair: true, recovery: ['feedback'] } },
] as const satisfies Arm[];

export type ArmName = (typeof ARMS)[number]['name'];

/** What an arm takes in place of the user's settings. A replayed attempt takes no time, so there is no time budget. */
export const COMMON_SETTINGS: Partial<RequestSettings> = {
  mode: 'enforce',
  repair: false,
  onExhausted: 'error',
  capture: 'calls',
  retryBudgetMs: undefined,
};
