// Each case is some traffic and a filter, with what both the overview and `stats` must say of it and must not.
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { formatStats } from '../../src/cli/stats-format.ts';
import type { RequestDone } from '../../src/core/events.ts';
import { type FilterText, readFilter } from '../../src/inspector/read-filter.ts';
import { bucketOf, DAY, MINUTE } from '../../src/store/buckets.ts';
import { readOverview } from '../../src/store/overview.ts';
import { failed, faulty, gaveUp, invented, passed, repaired, retried, retry, suspected } from '../store/events.ts';
import { describeBoth, holding } from '../store/stores.ts';
import { browsing, describeInChromium, expectText, textOf } from './browser.ts';

const times = (length: number, make: (n: number) => RequestDone) => Array.from({ length }, (_, n) => make(n));
const iso = (time: number) => new Date(time).toISOString();

/** The start of a two-hour bucket, at an age for which no finer ones are kept. */
const OLD = bucketOf(Date.now() - 3 * DAY, 120 * MINUTE);
const NARROW = { since: iso(OLD + 10 * MINUTE), until: iso(OLD + 20 * MINUTE) };
const DROPPED = retry({ strategy: 'regenerate', calls: [], delivered: undefined, dropped: 'no_call' });

const CASES: Record<string, { events: RequestDone[]; filter?: FilterText; says: RegExp[]; never?: RegExp }> = {
  'giving up is not a fix, by strategy': {
    events: [
      retried(),
      repaired(),
      gaveUp(),
      gaveUp({ attempts: [faulty(), DROPPED, retry({ attempt: 3, calls: [] })] }),
    ],
    says: [
      /50% of those ended in a call|ended in a call\s+50%/,
      /a retry fixes 33% \(1 of 3\)/,
      /2 ended in an answer/,
      /feedback\s+3\s+1\W+33%\W+2\W+67%/,
      /regenerate\s+1\s+0\W+0%\W+0\W/,
      /repair\s+1\s+1\W+100%/,
    ],
  },
  'suspicions are counted apart from faults': {
    events: [suspected(), passed()],
    says: [/0% of first attempts|Faulty first attempts\s+0%/, /empty_reply\s+1\s+1\W+100%/, /regenerate\s+1\s+1/],
  },
  'a failed upstream is not a client that left': {
    events: [...times(2, () => failed('upstream_502', 'No runner.')), failed('client_left', 'The client left.')],
    says: [/2 failed upstream\W+1 left by the client/, /upstream_502\W+(2 requests\s+)?No runner\./],
  },
  'a call that was handed back is counted, for its agent': {
    events: [
      passed({ outcome: 'observed', agent: 'codex', attempts: [{ ...faulty(), handedBack: 'unchanged' }] }),
      passed({ agent: 'pi' }),
    ],
    filter: { agent: 'codex' },
    says: [/1 handed back to an agent/, /codex(\s+1)+\s+100%/],
    never: /\npi\s+[01]\s/,
  },
  'observed faults did not fail to recover': {
    events: [passed({ outcome: 'observed', attempts: [faulty()] })],
    says: [/1 let through/],
    never: /0 did not|0 by/,
  },
  'a period that was widened says so': {
    events: [
      ...times(5, () => retried({ startedAt: OLD + 15 * MINUTE })),
      ...times(40, () => passed({ startedAt: OLD })),
    ],
    filter: NARROW,
    says: [/in steps of 2 hours, so these figures cover/],
  },
  'problems that are not listed are counted': {
    events: times(42, (n) => retried({}, faulty({}, { path: `/key_${n}` }))),
    says: [/30 most frequent of 42|and 37 more/],
  },
  'invented names are listed, the most frequent first': {
    events: ['lookup', 'search', 'search'].map((name) => retried({}, invented(name))),
    says: [/search\s+2\s+lookup\s+1/],
  },
  'an invented name leads to its requests': {
    events: [retried({}, invented('made_up'))],
    filter: { tool: 'made_up' },
    says: [/stored requests (that )?match/],
    never: /No (counted )?request matches/,
  },
};

/** Each case has a label of its own, so that one store holds them all. */
const LABELLED = Object.entries(CASES).map(([label, { events, filter, ...rest }]) => ({
  ...rest,
  filter: { ...filter, label },
  events: events.map((event) => ({ ...event, label })),
}));
const EVENTS = LABELLED.flatMap(({ events }) => events);

describeBoth((newLocation) => {
  test('stats says what is true of each', async () => {
    const database = await holding(await newLocation(), EVENTS);
    for (const { filter, says, never } of LABELLED) {
      const scope = readFilter(filter);
      const text = stripVTControlCharacters(formatStats(await readOverview(database, scope), scope, undefined, 10));
      for (const pattern of says) expect.soft(text, filter.label).toMatch(pattern);
      if (never) expect.soft(text, filter.label).not.toMatch(never);
    }
  });
});

describeInChromium(() => {
  test('the overview says the same of each, and fits a phone', async () => {
    const { page, go } = await browsing(EVENTS, { viewport: { width: 360, height: 700 } });
    for (const { filter, says, never } of LABELLED) {
      await go(`#/?${new URLSearchParams(filter)}`);
      await expect.poll(() => page.getByLabel('label', { exact: true }).inputValue()).toBe(filter.label);
      await textOf(page, '.tiles, .notice').toHaveLength(1);
      const cells = await page.locator('main > :not(search)').allInnerTexts();
      for (const pattern of says) expect.soft(cells.join('\n'), filter.label).toMatch(pattern);
      if (never) expect.soft(cells.join('\n'), filter.label).not.toMatch(never);
      expect.soft(await page.evaluate('document.documentElement.scrollWidth'), filter.label).toBe(360);
    }
  });

  test("times are read in the browser's zone, and the chip and the chart keep to what was counted", async () => {
    const inKathmandu = (time: number) => iso(time + 345 * MINUTE).slice(0, 16);
    const [from, to] = [OLD, OLD + 120 * MINUTE].map((time) => inKathmandu(time).replace('T', ' '));
    const { page, go } = await browsing(EVENTS, { timezoneId: 'Asia/Kathmandu' });
    await go(`#/?since=${inKathmandu(OLD + 10 * MINUTE)}&until=${inKathmandu(OLD + 20 * MINUTE)}`);
    await textOf(page, '.chip').toEqual([`${from} to ${to} ×`]);
    expect(await page.locator('.chart').getAttribute('aria-label')).toContain(`from ${from}.`);
    await page.getByRole('link', { name: 'Requests', exact: true }).click();
    await expectText(page, '.chip', new RegExp(`^${inKathmandu(OLD + 10 * MINUTE).replace('T', ' ')} to`));
    await textOf(page, '.request').toHaveLength(5);
  });
});
