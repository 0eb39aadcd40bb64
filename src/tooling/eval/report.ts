// The report as one HTML file with no script, which loads nothing.
import escapeHtml from 'escape-html';
import { describeFault } from '../../core/fault.ts';
import { describeInterval, percent, type Share } from '../../util/statistics.ts';
import { clip } from '../../util/text/clip.ts';
import type { Row } from './run.ts';
import type { Summary } from './summary.ts';
import type { Result } from './trial.ts';
import { conclusions, HEAD, LEGEND, tableRows } from './wording.ts';

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; --line: #8884; --valid: #7fb2e5; --correct: #e69f00 }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
.scroll { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
.figures :is(th, td) { white-space: nowrap }
.figures :is(th, td):nth-child(n + 2) { text-align: right }
svg { max-width: 36rem; font-size: 13px; fill: currentColor }
.valid { fill: var(--valid) } .correct { fill: var(--correct) }
.grid { stroke: var(--line) } .interval { stroke: currentColor }
details { border-bottom: 1px solid var(--line); padding: .3rem 0 } summary { cursor: pointer }
details :is(th, td:nth-child(2)) { white-space: nowrap } code { white-space: pre-wrap }`;

const MEASURES = ['valid', 'correct'] as const;
const CHART = { left: 140, width: 320, top: 28, bar: 14, group: 42 };
const SHOWN_LENGTH = 1000;

const each = <Item>(items: readonly Item[], write: (item: Item, index: number) => string) => items.map(write).join('');
const xOf = (rate: number) => (CHART.left + rate * CHART.width).toFixed(1);

function bar(measure: string, share: Share | undefined, y: number): string {
  if (!share) return '';
  const middle = y + CHART.bar / 2;
  return `<g><title>${measure}: ${escapeHtml(`${percent(share.rate)} (${describeInterval(share)})`)}</title>
<rect class="${measure}" x="${CHART.left}" y="${y}" width="${(share.rate * CHART.width).toFixed(1)}" height="${CHART.bar - 1}"/>
<path class="interval" d="M${xOf(share.low)} ${middle}H${xOf(share.high)}"/>
<text x="${xOf(1.03)}" y="${middle + 4}">${escapeHtml(percent(share.rate))}</text></g>`;
}

function chart({ model, arms }: Summary): string {
  const { left, width, top, group } = CHART;
  const bottom = top + arms.length * group;
  return `<svg viewBox="0 0 ${left + width + 60} ${bottom + 20}" role="img" aria-label="Valid and correct shares of ${escapeHtml(model)} in each arm">
${each(MEASURES, (measure, at) => `<rect class="${measure}" x="${left + at * 80}" y="4" width="12" height="12"/><text x="${left + at * 80 + 18}" y="15">${measure}</text>`)}
${each([0, 0.25, 0.5, 0.75, 1], (rate) => `<path class="grid" d="M${xOf(rate)} ${top - 4}V${bottom}"/><text x="${xOf(rate)}" y="${bottom + 15}" text-anchor="middle">${percent(rate)}</text>`)}
${each(arms, (arm, index) => {
  const y = top + index * group;
  const label = `<text x="${left - 8}" y="${y + 18}" text-anchor="end">${arm.title}</text>`;
  return label + each(MEASURES, (measure, at) => bar(measure, arm[measure], y + at * CHART.bar));
})}</svg>`;
}

const verdictOn = ({ valid, correct }: Result) => (correct ? 'correct' : valid ? 'valid but wrong' : 'invalid');

function describeResult({ calls, text, faults }: Result): string {
  const lines = [...calls.map((call) => `${call.tool} ${call.arguments}`), text, ...faults.map(describeFault)];
  return escapeHtml(clip(lines.filter(Boolean).join('\n'), SHOWN_LENGTH) || '(an empty reply)');
}

const detailRow = (title: string, verdict: string, html: string) =>
  `<tr><th>${title}<td>${verdict}<td><code>${html}</code>`;

function caseDetails({ id, question, expected, arms: results }: Row, { arms, configured }: Summary): string {
  const resultOf = (arm: string) => results[arm] as Result;
  const shown = (text: string) => escapeHtml(clip(text, SHOWN_LENGTH));
  return `<details>
<summary>${escapeHtml(id)}: ${verdictOn(resultOf('none'))} at first, ${verdictOn(resultOf(configured))} behind the proxy</summary>
<table>${detailRow('question', '', shown(question))}${detailRow('expected', '', shown(expected))}
${each(arms, ({ arm, title }) => detailRow(title, verdictOn(resultOf(arm)), describeResult(resultOf(arm))))}</table>
</details>`;
}

function misses(summary: Summary): string {
  const { rows, failures } = summary;
  const missed = rows.filter(({ arms }) => Object.values(arms).some(({ correct }) => !correct));
  if (missed.length + failures.length === 0) return '';
  return `<h3>What it did not get right at once</h3>
${each(missed, (row) => caseDetails(row, summary))}
${each(failures, ({ id, error }) => `<p>${escapeHtml(`${id}: the server failed: ${error}`)}</p>`)}`;
}

const section = (summary: Summary) => `<section><h2>${escapeHtml(summary.model)}</h2>
${chart(summary)}
<div class="scroll"><table class="figures">
<tr>${each(HEAD, (title) => `<th>${title}`)}
${each(tableRows(summary), (cells) => `<tr>${each(cells, (cell) => `<td>${escapeHtml(cell)}`)}\n`)}</table></div>
<p>${conclusions(summary).map(escapeHtml).join('<br>')}</p>
${misses(summary)}</section>`;

export const htmlReport = (summaries: Summary[]): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>callsieve eval</title>
<style>${STYLE}</style>
<h1>callsieve eval</h1>
<p>${LEGEND}</p>
${each(summaries, section)}
</html>
`;
