import { type Share, share, signTest } from '../../util/statistics.ts';
import { type Arm, armsFor, DEFAULTS, flagsFor, NO_PROXY } from './arms.ts';
import type { Row, Run } from './run.ts';
import type { ModelUnderTest, Result } from './trial.ts';

/** A share is absent where no case bears on it. */
export interface ArmSummary {
  arm: string;
  title: string;
  valid?: Share;
  correct?: Share;
  /** Of the cases that want a call: the client got just the expected calls, or it got others. */
  rightCalls?: Share;
  wrongCalls?: Share;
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
  configured: string;
  /** The arm that did best, and the flags that choose it. Absent if no first attempt needed recovery. */
  best?: { arm: string; flags: string };
  arms: ArmSummary[];
  feedbackAgainstAskingAgain: Record<'valid' | 'correct', Comparison>;
}

function summariseArm(rows: Row[], { name: arm, title }: Arm): ArmSummary {
  const resultsOf = (some: Row[]) => some.map(({ arms }) => arms[arm] as Result);
  const all = resultsOf(rows);
  const wanting = resultsOf(rows.filter(({ wantsCall }) => wantsCall));
  const shareOf = (results: Result[], test: (result: Result) => boolean) =>
    share(results.filter(test).length, results.length);
  const sum = (part: (result: Result) => number) => all.reduce((total, result) => total + part(result), 0);
  return {
    arm,
    title,
    valid: shareOf(all, ({ valid }) => valid),
    correct: shareOf(all, ({ correct }) => correct),
    rightCalls: shareOf(wanting, ({ correct }) => correct),
    wrongCalls: shareOf(wanting, ({ correct, calls }) => !correct && calls.length > 0),
    unwantedCalls: shareOf(resultsOf(rows.filter(({ wantsCall }) => !wantsCall)), ({ calls }) => calls.length > 0),
    missedCalls: shareOf(wanting, ({ valid, calls }) => valid && calls.length === 0),
    extraRequests: sum(({ extraRequests }) => extraRequests),
    extraTokens: sum(({ extraTokens }) => extraTokens),
    extraMs: sum(({ extraMs }) => extraMs),
  };
}

function compare(rows: Row[], measure: 'valid' | 'correct'): Comparison {
  const only = (arm: string, other: string) =>
    rows.filter(({ arms }) => arms[arm]?.[measure] && !arms[other]?.[measure]).length;
  const onlyFeedback = only('feedback', 'again');
  const onlyAskingAgain = only('again', 'feedback');
  return { onlyFeedback, onlyAskingAgain, p: signTest(onlyFeedback, onlyAskingAgain) };
}

/** A wrong call that is valid gets run, which is worse than no call. So each one cancels a correct reply. */
const score = ({ correct, wrongCalls, unwantedCalls }: ArmSummary) =>
  (correct?.count ?? 0) - (wrongCalls?.count ?? 0) - (unwantedCalls?.count ?? 0);

/** Of arms with the same score, the defaults win, and then the one that took the fewest tokens. */
function bestOf(arms: Arm[], rows: Row[]): Summary['best'] {
  if (rows.every((row) => row.arms[NO_PROXY.name]?.valid && row.arms[DEFAULTS.name]?.attempts === 1)) return undefined;
  const [best] = arms
    .filter((arm) => arm !== NO_PROXY)
    .map((arm) => ({ arm, figures: summariseArm(rows, arm) }))
    .sort(
      (a, b) =>
        score(b.figures) - score(a.figures) ||
        Number(b.arm === DEFAULTS) - Number(a.arm === DEFAULTS) ||
        a.figures.extraTokens - b.figures.extraTokens,
    );
  return best && { arm: best.arm.name, flags: flagsFor(best.arm) };
}

export function summarise({ model, profile }: ModelUnderTest, run: Run): Summary {
  const { arms, configured } = armsFor(profile);
  return {
    model,
    upstream: profile.upstream.url,
    retries: profile.retries,
    configured: configured.name,
    best: bestOf(arms, run.rows),
    arms: arms.map((arm) => summariseArm(run.rows, arm)),
    feedbackAgainstAskingAgain: { valid: compare(run.rows, 'valid'), correct: compare(run.rows, 'correct') },
    ...run,
  };
}
