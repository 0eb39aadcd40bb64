// Each case is one request, with what both the page and `logs show` must say of it and must not.
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { formatRequest } from '../../src/cli/logs-format.ts';
import type { Attempt, RequestDone } from '../../src/core/events.ts';
import { FAULTS } from '../../src/core/fault.ts';
import { viewRequest } from '../../src/inspector/request-view.ts';
import { findRequests } from '../../src/store/requests.ts';
import { attempt, failed, faulty, gaveUp, passed, rejected, retried, retry, suspected } from '../store/events.ts';
import { holding, newFile } from '../store/stores.ts';
import { browsing, describeInChromium, expectText } from './browser.ts';

const forecast = (city: string, days: number) => ({
  name: 'forecast',
  declared: true,
  arguments: JSON.stringify({ city, days }),
  faultCount: days > 14 ? 1 : undefined,
});

/** An attempt as the proxy records it, where more than 14 days is a fault. */
function judged(calls: Attempt['calls'], changes: Partial<Attempt> = {}): Attempt {
  const fault = { code: 'invalid_value' as const, tool: 'forecast', path: '/days', message: '/days is over 14' };
  const faults = calls.flatMap(({ faultCount }, call) => (faultCount ? { ...fault, call } : []));
  return attempt({ calls, faults: faults.slice(0, 20), ...changes });
}

const twice = (first: Attempt['calls'], second: Attempt['calls']) =>
  retried({ attempts: [judged(first), retry({ calls: second })] });
const cities = (length: number, days: (n: number) => number) =>
  Array.from({ length }, (_, n) => forecast(`City ${n}`, days(n)));
const leaked = (changes: Partial<Attempt>) =>
  attempt({
    calls: [],
    faults: [{ code: 'leaked_call', tool: 'forecast', path: null, message: 'as text' }],
    ...changes,
  });

const LEAK = '<tool_call>{"name":"forecast"}</tool_call>';
const PROSE = 'Let me think. '.repeat(500);
const FIXED = /\d\W*fixed/;
const REFUSED = retry({ calls: [], delivered: undefined, error: 'upstream_400', cause: 'The upstream answered 400.' });

const CASES: Record<string, { request: RequestDone; says: RegExp[]; never?: RegExp }> = {
  'a call that a retry drops is named, and its sibling is not called fixed': {
    request: twice([forecast('Porto', 99), forecast('Oslo', 2)], [forecast('Oslo', 2)]),
    says: [/Not made again after attempt 1: forecast {"city":"Porto","days":99}/],
    never: FIXED,
  },
  'the fix follows its call to another position': {
    request: twice([forecast('Porto', 99), forecast('Oslo', 2)], [forecast('Oslo', 2), forecast('Porto', 14)]),
    says: [/14\W*fixed/],
    never: /2\W*fixed|Not made again/,
  },
  'another call in its place is changed, not fixed': {
    request: twice([forecast('Porto', 99)], [forecast('Oslo', 2)]),
    says: [/"Oslo"\W*changed/],
    never: FIXED,
  },
  'a valid value that a retry leaves out is shown as removed': {
    request: twice([forecast('Porto', 99)], [{ name: 'forecast', declared: true, arguments: '{"days":2}' }]),
    says: [/"city": \(removed\)/],
  },
  'a value that is still wrong past the 20th fault is not fixed, and its call does not look valid': {
    request: rejected({
      attempts: [
        judged(cities(21, (n) => (n === 20 ? 99 : 1))),
        judged(
          cities(21, () => 99),
          { attempt: 2 },
        ),
      ],
    }),
    says: [/It has 1 fault, but only the first 20/],
    never: FIXED,
  },
  'calls past the 128th are counted': {
    request: rejected({ attempts: [judged(cities(130, (n) => (n ? 1 : 99)))] }),
    says: [/left out 2 more calls/],
  },
  'a leak in the reasoning is shown as that': {
    request: gaveUp({}, leaked({ text: LEAK, inReasoning: true })),
    says: [/Reasoning\s+<tool_call>/, /a plain answer with no call/],
  },
  'a leak in the middle of a long text is in view': {
    request: gaveUp({}, leaked({ text: PROSE + LEAK + PROSE })),
    says: [/<tool_call>{"name":"forecast"}<\/tool_call>/],
  },
  'a retry that the upstream refused is not shown as delivered': {
    request: passed({ outcome: 'observed', ending: 'call', attempts: [{ ...faulty(), delivered: true }, REFUSED] }),
    says: [/invalid\s+delivered/, /The client got attempt 1 with its faults/, /The upstream answered 400/],
    never: /upstream_400\s+delivered|Not made again/,
  },
  'a pinned schema is shown and named': {
    request: rejected(
      {},
      faulty({ pinnedSchema: { properties: { count: { maximum: 5 } } } }, { pinned: true, schemaPath: undefined }),
    ),
    says: [/pinned schema (at )?#\/properties\/count\s+{\s+"maximum": 5/i],
    never: /minimum/,
  },
  'under `capture: metadata` a fault names its argument': {
    request: rejected({}, faulty({ arguments: undefined }, { message: FAULTS.wrong_type, schemaPath: undefined })),
    says: [/\/count: an argument has the wrong type/],
  },
  'a suspicion is no fault, and a retry names its strategy': {
    request: suspected(),
    says: [/Attempt 1\s+suspect/, /suspected empty_reply|empty_reply \(suspected\)/, /Attempt 2\s+by regenerate/],
    never: /invalid/,
  },
  'a dropped attempt is not valid, and says why': {
    request: retried({
      attempts: [
        faulty(),
        retry({ strategy: 'regenerate', requests: 2, calls: [], delivered: undefined, dropped: 'samples_differ' }),
        { ...(retried().attempts[1] as Attempt), attempt: 3 },
      ],
    }),
    says: [/by regenerate\s+dropped/, /2 requests/, /two samples of the call did not agree/, /42\W*fixed/],
  },
  'a call that was handed back says so': {
    request: passed({
      ...{ outcome: 'observed', ending: 'call', agent: 'codex', conversation: 'talk-7' },
      attempts: [{ ...faulty(), delivered: true, handedBack: 'disabled' }],
    }),
    says: [/handed back to codex, changed so that its invalid calls cannot run/, /talk-7/],
    never: /delivered/,
  },
  'a failed request gives its cause': {
    request: failed('upstream_502', 'The upstream answered 502: no runner'),
    says: [/The request failed \(upstream_502\)\. The upstream answered 502: no runner/],
  },
};

test.each(Object.entries(CASES))('logs show: %s', async (_, { request, says, never }) => {
  const stored = await findRequests(await holding(newFile(), [request]), request.requestId);
  const text = stripVTControlCharacters(stored.map((found) => formatRequest(viewRequest(found))).join());
  for (const pattern of says) expect(text).toMatch(pattern);
  if (never) expect(text).not.toMatch(never);
});

describeInChromium(() => {
  test('the page says the same of each, and fits a phone', async () => {
    const requests = Object.values(CASES).map(({ request }) => request);
    const { page, go } = await browsing(requests, { viewport: { width: 360, height: 700 } });
    for (const [title, { request, says, never }] of Object.entries(CASES)) {
      await go(`#/requests/${request.requestId}`);
      await expectText(page, '.facts', new RegExp(request.requestId));
      const text = await page.locator('main').innerText();
      for (const pattern of says) expect.soft(text, title).toMatch(pattern);
      if (never) expect.soft(text, title).not.toMatch(never);
      expect.soft(await page.evaluate('document.documentElement.scrollWidth'), title).toBe(360);
    }
  });

  test('a request that is still running appears when it ends', async () => {
    const { page, go, store } = await browsing([]);
    await go('#/requests/running');
    await expectText(page, '[role=alert]', /still running/);
    store.emit(retried({ requestId: 'running' }));
    await expectText(page, 'main', /^(?!.*still running).*The client got attempt 2/s);
  });
});
