// The figures as words and cells, for the terminal and the page alike.
import prettyMs from 'pretty-ms';
import { describeInterval, percent, type Share } from '../../util/statistics.ts';
import { formatCount, plural } from '../../util/text/plural.ts';
import type { ArmSummary, Comparison, Summary } from './summary.ts';

export const HEAD = [
  'arm',
  'valid',
  'correct',
  'right calls',
  'wrong calls',
  'missed calls',
  'unwanted calls',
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
  outOf(arm.rightCalls),
  outOf(arm.wrongCalls),
  outOf(arm.missedCalls),
  outOf(arm.unwantedCalls),
  formatCount(arm.extraTokens),
  prettyMs(arm.extraMs, { unitCount: 2 }),
];

/** One row for each arm, under HEAD. Each model has a table of its own, so that a long name takes no column. */
export const tableRows = ({ arms }: Summary): string[][] => arms.map(cellsOf);

const describeComparison = (measure: string, { onlyFeedback, onlyAskingAgain, p }: Comparison) =>
  `${measure} only with feedback: ${onlyFeedback}; only by resampling: ${onlyAskingAgain} (${p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`}).`;

function verdict({ best, arms }: Summary): string {
  const arm = arms.find((each) => each.arm === best?.arm);
  if (!best || !arm) return 'No reply needed recovery, so these cases cannot tell the settings apart.';
  const wrong = (arm.wrongCalls?.count ?? 0) + (arm.unwantedCalls?.count ?? 0);
  return `Best on this model: ${arm.title} (${best.flags}), with ${outOf(arm.correct)} correct and ${plural(wrong, 'wrong or unwanted call')}.`;
}

/** What one model's figures come to, a sentence a line. The last names the settings that did best. */
export function conclusions(summary: Summary): string[] {
  const { rows, failures, retries, feedbackAgainstAskingAgain } = summary;
  const invalid = (arm: string) => rows.filter(({ arms }) => !arms[arm]?.valid).length;
  const seeded = rows.filter((row) => row.seeded).length;
  const lines = [
    `${invalid('none')} of ${plural(rows.length, 'first attempt')} invalid${seeded ? ` (${seeded} seeded)` : ''}.`,
  ];
  if (invalid('none') > 0) {
    lines.push(
      `After at most ${plural(retries, 'retry', 'retries')}, the defaults left ${invalid('defaults')} invalid, feedback ${invalid('feedback')}, and resampling ${invalid('again')}.`,
      describeComparison('Correct', feedbackAgainstAskingAgain.correct),
    );
  }
  const [failure] = failures;
  if (failure)
    lines.push(
      `The server failed on ${plural(failures.length, 'case')}, left out here. ${failure.id}: ${failure.error}`,
    );
  return [...lines, verdict(summary)];
}
