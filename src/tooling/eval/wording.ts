// The figures as words and cells, for the terminal and the page alike.
import prettyMs from 'pretty-ms';
import { describeInterval, percent, type Share } from '../../util/statistics.ts';
import { formatCount, plural } from '../../util/text/plural.ts';
import type { ArmSummary, Comparison, Summary } from './summary.ts';

export const HEAD = [
  'model',
  'arm',
  'valid',
  'correct',
  'unwanted calls',
  'missed calls',
  'extra tokens',
  'extra time',
];

export const LEGEND = 'Brackets hold 95% intervals. Extra tokens and time are those of all retries together.';

const withInterval = (share?: Share) => (share ? `${percent(share.rate)} (${describeInterval(share)})` : '-');

const outOf = (share?: Share) => (share ? `${formatCount(share.count)} of ${formatCount(share.of)}` : '-');

const cellsOf = (arm: ArmSummary) => [
  arm.title,
  withInterval(arm.valid),
  withInterval(arm.correct),
  outOf(arm.unwantedCalls),
  outOf(arm.missedCalls),
  formatCount(arm.extraTokens),
  prettyMs(arm.extraMs, { unitCount: 2 }),
];

/** One row for each arm of each model, under HEAD. */
export const tableRows = (summaries: Summary[]): string[][] =>
  summaries.flatMap(({ model, arms }) => arms.map((arm, index) => [index === 0 ? model : '', ...cellsOf(arm)]));

const describeComparison = (measure: string, { onlyFeedback, onlyAskingAgain, p }: Comparison) =>
  `${measure} only with feedback: ${onlyFeedback}; only by asking again: ${onlyAskingAgain} (${p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`}).`;

/** What one model's figures come to, a sentence a line. */
export function conclusions({ model, rows, failures, retries, feedbackAgainstAskingAgain }: Summary): string[] {
  const invalid = (arm: 'none' | 'again' | 'feedback') => rows.filter(({ arms }) => !arms[arm].valid).length;
  const seeded = rows.filter((row) => row.seeded).length;
  const lines = [
    `${model}: ${invalid('none')} of ${plural(rows.length, 'first attempt')} invalid${seeded ? ` (${seeded} seeded)` : ''}.`,
  ];
  if (invalid('none') > 0) {
    lines.push(
      `After at most ${plural(retries, 'retry', 'retries')}, feedback left ${invalid('feedback')} invalid, and asking again ${invalid('again')}.`,
      describeComparison('Valid', feedbackAgainstAskingAgain.valid),
      describeComparison('Correct', feedbackAgainstAskingAgain.correct),
    );
  }
  const [failure] = failures;
  if (failure)
    lines.push(
      `The server failed on ${plural(failures.length, 'case')}, left out here. ${failure.id}: ${failure.error}`,
    );
  return lines;
}
