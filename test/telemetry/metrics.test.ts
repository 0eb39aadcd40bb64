import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { SieveEvent } from '../../src/core/events.ts';
import { createMetrics } from '../../src/telemetry/metrics.ts';
import { attempt, done, FAILED, GAVE_UP, HANDED_BACK, RETRIED } from './samples.ts';

async function scrape(events: SieveEvent[]): Promise<string[]> {
  const metrics = createMetrics();
  for (const event of events) metrics.emit(event);
  return (await metrics.render()).split('\n');
}

const samplesOf = (lines: string[], name: string) => lines.filter((line) => line.startsWith(`callsieve_${name}{`));
const total = (samples: string[]) => samples.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
const times = <T>(length: number, make: (n: number) => T) => Array.from({ length }, (_, n) => make(n));

const USUAL: SieveEvent[] = [
  { ...RETRIED, ...(RETRIED.attempts[0] ?? attempt()), event: 'call_rejected' },
  RETRIED,
  FAILED,
  { event: 'store_failed', message: 'disk full' },
];

const EVERYTHING = [...USUAL, GAVE_UP, HANDED_BACK];

test('each thing is counted once', async () => {
  const lines = await scrape(USUAL);
  expect(
    lines.filter((line) => /^callsieve_\w+_total/.test(line)).map((line) => line.slice('callsieve_'.length)),
  ).toEqual([
    'requests_total{protocol="chat",model="qwen3",label="web",profile="",outcome="retried"} 1',
    'requests_total{protocol="chat",model="qwen3",label="",profile="",outcome="failed"} 1',
    'attempts_total{model="qwen3",label="web",attempt="first",verdict="invalid"} 1',
    'attempts_total{model="qwen3",label="web",attempt="retry",verdict="valid"} 1',
    'attempts_total{model="qwen3",label="",attempt="first",verdict="none"} 1',
    'upstream_requests_total{model="qwen3",strategy="none"} 2',
    'upstream_requests_total{model="qwen3",strategy="feedback"} 1',
    'recoveries_total{model="qwen3",label="web",strategy="feedback",result="call"} 1',
    'calls_total{model="qwen3",tool="clock",verdict="valid"} 1',
    'calls_total{model="qwen3",tool="stock",verdict="invalid"} 1',
    'calls_total{model="qwen3",tool="stock",verdict="valid"} 1',
    'faults_total{model="qwen3",tool="stock",code="wrong_type"} 1',
    'ignored_faults_total{model="qwen3",tool="clock",code="invalid_value"} 1',
    'repairs_total{model="qwen3",step="coerce",applied="false"} 1',
    'failures_total{model="qwen3",error="upstream_429"} 1',
    'tokens_total{model="qwen3",label="web",attempt="first",type="input"} 100',
    'tokens_total{model="qwen3",label="web",attempt="first",type="output"} 10',
    'tokens_total{model="qwen3",label="web",attempt="retry",type="input"} 150',
    'tokens_total{model="qwen3",label="web",attempt="retry",type="output"} 12',
    'notices_total{event="store_failed"} 1',
    'log_lines_lost_total 0',
  ]);
  expect(lines.join()).not.toContain('PRIVATE');
});

test('an answer, a dropped attempt, a suspicion and a call handed back each count as what they are', async () => {
  const lines = await scrape([GAVE_UP, HANDED_BACK]);
  expect(lines).toEqual(
    expect.arrayContaining([
      'callsieve_recoveries_total{model="qwen3",label="",strategy="feedback",result="answer"} 1',
      'callsieve_recoveries_total{model="qwen3",label="",strategy="none",result="handed_back"} 1',
      'callsieve_attempts_total{model="qwen3",label="",attempt="retry",verdict="none"} 1',
      'callsieve_upstream_requests_total{model="qwen3",strategy="regenerate"} 2',
      'callsieve_dropped_attempts_total{model="qwen3",strategy="regenerate",reason="samples_differ"} 1',
      'callsieve_suspicions_total{model="qwen3",tool="",code="empty_reply"} 1',
      'callsieve_handed_back_total{model="qwen3",agent="codex",how="unchanged"} 1',
    ]),
  );
  expect(samplesOf(lines, 'failures_total')).toEqual([]);
  expect(samplesOf(lines, 'faults_total').join()).not.toContain('empty_reply');
});

test('buckets are cumulative and include their bound', async () => {
  const lines = await scrape([50, 500, 501, 700_000].map((ms) => done({ ms })));
  const buckets = samplesOf(lines, 'request_duration_seconds_bucket').map((line) =>
    line.replace(/.*le=(".*?").*\}/, '$1}'),
  );
  expect(buckets).toEqual(expect.arrayContaining(['"0.05"} 1', '"0.5"} 2', '"1"} 3', '"600"} 3', '"+Inf"} 4']));
  expect(total(samplesOf(lines, 'request_duration_seconds_sum'))).toBeCloseTo(701.051);
  expect(total(samplesOf(lines, 'request_duration_seconds_count'))).toBe(4);
});

test("an upstream's impossible token count is left out", async () => {
  const counts = [5, -1, Number.NaN, Number.POSITIVE_INFINITY];
  const lines = await scrape(counts.map((input) => done({ attempts: [attempt({ usage: { input, output: 0 } })] })));
  expect(total(samplesOf(lines, 'tokens_total'))).toBe(5);
});

describe('labels', () => {
  test('do not take the names that a model invents', async () => {
    const invent = (name: string) =>
      attempt({
        calls: [{ name, declared: false }],
        faults: [
          { code: 'unknown_tool', tool: name, path: null, message: '', call: 0 },
          { code: 'leaked_call', tool: name, path: null, message: '' },
        ],
      });
    expect(samplesOf(await scrape(times(50, (n) => done({ attempts: [invent(`t${n}`)] }))), 'faults_total')).toEqual([
      'callsieve_faults_total{model="qwen3",tool="(undeclared)",code="unknown_tool"} 50',
      'callsieve_faults_total{model="qwen3",tool="(other)",code="leaked_call"} 50',
    ]);
  });

  test('stay bounded in every combination, and lose no count', async () => {
    const request = (n: number) =>
      done({
        model: `m${n % 151}`,
        label: `l${n % 149}`,
        attempts: [attempt({ calls: [{ name: `t${n}`, declared: true }] })],
      });
    const lines = await scrape(times(20_000, request));
    for (const name of ['requests_total', 'calls_total']) {
      expect(samplesOf(lines, name).length).toBeLessThan(2010);
      expect(total(samplesOf(lines, name))).toBe(20_000);
    }
    expect(samplesOf(lines, 'request_duration_seconds_count')).toHaveLength(101);
  });

  test('keep their room for models that exist', async () => {
    const lines = await scrape([...times(500, (n) => ({ ...FAILED, model: `typo${n}` })), done()]);
    expect(samplesOf(lines, 'requests_total').map((line) => /model="(.*?)"/.exec(line)?.[1])).toEqual([
      '(other)',
      'qwen3',
    ]);
  });

  test('cannot break the page', async () => {
    const lines = await scrape(
      ['a"} 1\\', 'a\nb', '\ud800', '\ud801', 'x'.repeat(999)].map((model) => done({ model })),
    );
    expect(samplesOf(lines, 'request_duration_seconds_count')).toEqual([
      'callsieve_request_duration_seconds_count{model="a\\"} 1\\\\",outcome="passed"} 1',
      'callsieve_request_duration_seconds_count{model="(other)",outcome="passed"} 4',
    ]);
  });
});

test('the dashboard uses only metrics and labels that exist', async () => {
  const lines = await scrape(EVERYTHING);
  const { panels } = JSON.parse(readFileSync('deploy/grafana-dashboard.json', 'utf8'));
  const queries: string[] = panels.flatMap(({ targets }: { targets: { expr: string }[] }) =>
    targets.map(({ expr }) => expr),
  );
  expect(queries.length).toBeGreaterThan(10);
  for (const query of queries) {
    const labels = [...query.matchAll(/(\w+)[=!]~?=?"|by \((.*?)\)/g)].flatMap(
      ([, one, many]) => one ?? many?.split(', '),
    );
    for (const name of query.match(/\b(callsieve|process|nodejs)_\w+/g) ?? ['none']) {
      const sample = lines.find((line) => line.split(/[{ ]/)[0] === name);
      expect(sample, name).toBeDefined();
      for (const label of labels) if (label !== 'job') expect(sample).toMatch(new RegExp(`[{,]${label}=`));
    }
  }
});

test('the docs list every metric with its labels', async () => {
  const rows = (await scrape(EVERYTHING)).flatMap((line) => {
    const [, name, labels = ''] = /^(callsieve_\w+_total|callsieve_\w+(?=_count))\w*\{(.*)\}/.exec(line) ?? [];
    return name ? `| \`${name}\` | ${labels.replace(/(\w+)=".*?"/g, '`$1`').replaceAll(',', ', ')} |` : [];
  });
  const page = readFileSync('docs/operating.md', 'utf8').replace(/ +/g, ' ');
  for (const row of rows) expect(page).toContain(row);
  expect(page.match(/^\| `callsieve_/gm)).toHaveLength(new Set(rows).size);
});
