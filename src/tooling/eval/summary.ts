import { type Share, share } from '../../util/statistics.ts';
import { ARMS, type ArmName } from './arms.ts';
import type { Row, Run } from './run.ts';
import type { Result, Subject } from './trial.ts';

/** A share is absent where no case bears on it. */
export interface ArmSummary {
  arm: ArmName;
  title: string;
  valid?: Share;
  correct?: Share;
  /** Of the cases that want no call: the client got one. */
  unwantedCalls?: Share;
  /** Of the cases that want a call: the client got a valid reply without one. */
  missedCalls?: Share;
  /** Summed over all cases. */
  extraRequests: number;
  extraTokens: number;
  extraMs: number;
}

/** The cases in which only one of the two arms did well, and the two-sided p-value of the exact sign test. */
export interface Comparison {
  onlyFeedback: number;
  onlyAskingAgain: number;
  p: number;
}

export interface Summary extends Run {
  model: string;
  upstream: string;
  retries: number;
  /** The arm that the settings would run. */
  configured: ArmName;
  arms: ArmSummary[];
  feedbackAgainstAskingAgain: Record<'valid' | 'correct', Comparison>;
}

function summariseArm(rows: Row[], arm: ArmName, title: string): ArmSummary {
  const resultsOf = (some: Row[]) => some.map(({ arms }) => arms[arm]);
  const all = resultsOf(rows);
  const shareOf = (results: Result[], test: (result: Result) => boolean) =>
    share(results.filter(test).length, results.length);
  const sum = (part: (result: Result) => number) => all.reduce((total, result) => total + part(result), 0);
  return {
    arm,
    title,
    valid: shareOf(all, ({ valid }) => valid),
    correct: shareOf(all, ({ correct }) => correct),
    unwantedCalls: shareOf(resultsOf(rows.filter(({ wantsCall }) => !wantsCall)), ({ calls }) => calls.length > 0),
    missedCalls: shareOf(
      resultsOf(rows.filter(({ wantsCall }) => wantsCall)),
      ({ valid, calls }) => valid && calls.length === 0,
    ),
    extraRequests: sum(({ attempts }) => attempts - 1),
    extraTokens: sum(({ extraTokens }) => extraTokens),
    extraMs: sum(({ extraMs }) => extraMs),
  };
}

/** The chance that a fair coin splits `a + b` throws at least this unevenly. */
export function signTest(a: number, b: number): number {
  // In logarithms, as 2 to the power of a thousand throws overflows.
  let logChance = -(a + b) * Math.LN2;
  let tail = 0;
  for (let heads = 0; heads <= Math.min(a, b); heads++) {
    tail += Math.exp(logChance);
    logChance += Math.log((a + b - heads) / (heads + 1));
  }
  return Math.min(1, 2 * tail);
}

function compare(rows: Row[], measure: 'valid' | 'correct'): Comparison {
  const only = (arm: ArmName, other: ArmName) =>
    rows.filter(({ arms }) => arms[arm][measure] && !arms[other][measure]).length;
  const onlyFeedback = only('feedback', 'again');
  const onlyAskingAgain = only('again', 'feedback');
  return { onlyFeedback, onlyAskingAgain, p: signTest(onlyFeedback, onlyAskingAgain) };
}

export const summarise = ({ model, profile }: Subject, run: Run): Summary => ({
  model,
  upstream: profile.upstream.url,
  retries: profile.retries,
  configured: profile.repair ? 'both' : 'feedback',
  arms: ARMS.map(({ name, title }) => summariseArm(run.rows, name, title)),
  feedbackAgainstAskingAgain: { valid: compare(run.rows, 'valid'), correct: compare(run.rows, 'correct') },
  ...run,
});
