import { defaultsOf, SCHEMA } from '../../config/schema.ts';
import type { RequestSettings, RetryStrategyName } from '../../core/options.ts';

type Recovery = Pick<RequestSettings, 'repair' | 'recovery'>;

/** One way to deal with an invalid reply. */
export interface Arm {
  name: string;
  title: string;
  settings: Partial<RequestSettings>;
}

const { repair, recovery } = defaultsOf(SCHEMA) as unknown as Recovery;

const alone = (strategy: RetryStrategyName): Recovery => ({ repair: false, recovery: [strategy] });

export const NO_PROXY: Arm = { name: 'none', title: 'no proxy', settings: { mode: 'observe' } };
export const DEFAULTS: Arm = { name: 'defaults', title: 'the defaults', settings: { repair, recovery } };

const STANDARD_ARMS: Arm[] = [
  NO_PROXY,
  { name: 'repair', title: 'repair alone', settings: { repair: true, retries: 0 } },
  { name: 'again', title: 'resample', settings: alone('resample') },
  { name: 'feedback', title: 'feedback', settings: alone('feedback') },
  { name: 'both', title: 'feedback and repair', settings: { repair: true, recovery: ['feedback'] } },
  { name: 'regenerate', title: 'regenerate', settings: alone('regenerate') },
  DEFAULTS,
];

/** The arms to measure under the user's settings, and the one among them that those settings would run. */
export function armsFor(own: RequestSettings): { arms: Arm[]; configured: Arm } {
  const arms = [...STANDARD_ARMS];
  if (own.fallback) arms.push({ name: 'fallback', title: 'fallback', settings: alone('fallback') });
  const same = arms.find(
    ({ settings }) => settings.repair === own.repair && `${settings.recovery}` === `${own.recovery}`,
  );
  const configured = same ?? {
    name: 'configured',
    title: 'your settings',
    settings: { repair: own.repair, recovery: own.recovery },
  };
  return { arms: same ? arms : [...arms, configured], configured };
}

/** The flags that make the proxy do what an arm does. */
export const flagsFor = ({ settings }: Arm): string =>
  [
    settings.repair ? '--repair' : '--no-repair',
    settings.recovery ? `--recovery ${settings.recovery.join(',')}` : `--retries ${settings.retries}`,
  ].join(' ');

/** What every arm takes in place of the user's settings. A replayed attempt takes no time, so there is no time budget. */
export const COMMON_SETTINGS: Partial<RequestSettings> = {
  mode: 'enforce',
  onExhausted: 'error',
  capture: 'calls',
  retryBudgetMs: undefined,
};
