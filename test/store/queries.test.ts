import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../src/store/buckets.ts';
import type { Filter } from '../../src/store/filter.ts';
import { readOverview } from '../../src/store/overview.ts';
import { findRequests, listRequests } from '../../src/store/requests.ts';
import { ago, attempt, faulty, invented, passed, rejected, repaired, retried } from './events.ts';
import { describeBoth, holding } from './stores.ts';

const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

describeBoth((newLocation) => {
  test('a request comes back as it went in, schema included, by its id or the start of it', async () => {
    const event = retried({ requestId: 'abc-1', label: 'checkout' });
    const database = await holding(await newLocation(), [
      event,
      retried({ requestId: 'abc-12' }),
      passed({ requestId: 'ok' }),
    ]);
    const found = async (id: string) => (await findRequests(database, id)).map(({ requestId }) => requestId);
    expect(await findRequests(database, 'abc-1')).toEqual([event]);
    expect(await found('ab')).toEqual(['abc-1', 'abc-12']);
    expect(await found('ok')).toEqual([]);
    expect(await found('%')).toEqual([]);
  });

  test('filters combine, and tool, fault and path must hold of one fault', async () => {
    const two = faulty();
    two.faults.push({ code: 'missing_argument', tool: 'order_add', path: '/items/3/qty', message: 'missing' });
    const database = await holding(await newLocation(), [
      retried({ requestId: 'old', ...ago(3 * DAY) }),
      rejected({ requestId: 'large', model: 'large', label: 'web' }),
      retried({ requestId: 'two' }, two),
      retried({ requestId: 'invented' }, invented('search')),
    ]);
    const list = async (filter: Filter) => (await listRequests(database, { ...filter, limit: 9 })).requests;
    const ids = async (filter: Filter) => (await list(filter)).map(({ requestId }) => requestId);
    expect(await ids({})).toEqual(['invented', 'two', 'large', 'old']);
    expect(await ids({ model: 'large', label: 'web', outcome: 'rejected' })).toEqual(['large']);
    expect(await ids({ label: '(none)', tool: 'stock_check', since: Date.now() - DAY })).toEqual(['two']);
    expect(await ids({ until: Date.now() - DAY })).toEqual(['old']);
    expect(await ids({ tool: 'stock_check', fault: 'missing_argument' })).toEqual([]);
    expect(await ids({ path: '/items/0/qty' })).toEqual(['two']);
    expect(await ids({ tool: 'search' })).toEqual(['invented']);
    expect(await ids({ tool: '(undeclared)' })).toEqual(['invented']);
    expect((await list({ tool: 'order_add' }))[0]?.faults.map(({ tool }) => tool)).toEqual([
      'order_add',
      'stock_check',
    ]);
  });

  test('pages meet with no gap or overlap, in both directions', async () => {
    const database = await holding(
      await newLocation(),
      times(5, (index) => rejected({ requestId: `r${index}` }, invented('x'))),
    );
    const page = (query: object) => listRequests(database, { limit: 3, ...query });
    const newest = await page({});
    const oldest = await page({ after: 0 });
    const pages = [
      newest,
      await page({ before: newest.requests[2]?.position }),
      oldest,
      await page({ after: oldest.next }),
    ];
    expect(pages.map(({ requests }) => requests.map(({ requestId }) => requestId).join())).toEqual([
      'r4,r3,r2',
      'r1,r0',
      'r0,r1,r2',
      'r3,r4',
    ]);
    expect((await page({ after: newest.next })).requests).toEqual([]);
  });

  test('the overview names the problem, its sample and what a retry does', async () => {
    const orders = attempt({ calls: [{ name: 'order_add', declared: true }] });
    const database = await holding(await newLocation(), [
      ...times(30, () => passed()),
      ...times(9, () => retried()),
      rejected({ requestId: 'last' }),
      ...times(5, () => passed({ attempts: [orders] })),
      ...times(4, () => passed({ model: 'large', label: 'web', attempts: [attempt({ calls: [] })] })),
      repaired({ model: 'large' }),
      passed({ outcome: 'failed', attempts: [attempt({ calls: [], usage: undefined, error: 'upstream_429' })] }),
    ]);
    const { total, problems, models, labels, tools, faults } = await readOverview(database, {});
    expect(total).toMatchObject({
      requests: 51,
      replies: 50,
      answers: 4,
      faulty: 11,
      repaired: 1,
      retried: 9,
      exhausted: 1,
    });
    expect(total).toMatchObject({ tokens: 60 * 120, retryTokens: 10 * 120, ms: 5100, retryMs: 400 });
    expect(problems[0]).toMatchObject({
      ...{ model: 'small', tool: 'stock_check', code: 'wrong_type', path: '/count' },
      ...{ replies: 40, faulty: 10, retried: 9, exhausted: 1 },
      example: { requestId: 'last', message: '/count must be an integer, got the string "42"' },
    });
    const rates = (rows: typeof models) => rows.map(({ name, faulty, replies }) => `${name} ${faulty}/${replies}`);
    expect(rates(models)).toEqual(['small 10/45', 'large 1/5']);
    expect(rates(labels)).toEqual(['(none) 11/46', 'web 0/4']);
    expect(rates(tools)).toEqual(['stock_check 11/41', 'order_add 0/5']);
    expect(rates(faults)).toEqual(['wrong_type 11/50']);

    const narrowed = await readOverview(database, { fault: 'unknown_tool', model: 'small' });
    expect(rates(narrowed.models)).toEqual(['small 0/45']);
    expect(narrowed.problems).toEqual([]);
    expect((await readOverview(database, { label: 'web' })).total.requests).toBe(4);
  });

  test('a reply counts once however many faults it has, and not against a valid sibling', async () => {
    const many = faulty({}, { path: '/items/0/qty' });
    many.calls.push({ name: 'order_add', declared: true });
    for (const path of ['/items/1/qty', '/sku']) many.faults.push(...faulty({}, { path }).faults);
    const { total, tools, faults, problems } = await readOverview(
      await holding(await newLocation(), [retried({}, many)]),
      {},
    );
    expect([total, ...faults].map(({ faulty }) => faulty)).toEqual([1, 1]);
    expect(tools).toMatchObject([
      { name: 'stock_check', replies: 1, faulty: 1 },
      { name: 'order_add', replies: 1, faulty: 0, retryTokens: 0 },
    ]);
    expect(problems.map(({ path, faulty }) => [path, faulty]).sort()).toEqual([
      ['/items/*/qty', 1],
      ['/sku', 1],
    ]);
  });

  test('each period gets the finest buckets that cover it', async () => {
    const ages = [0, 30 * MINUTE, 600 * MINUTE, 3 * DAY, 20 * DAY];
    const database = await holding(
      await newLocation(),
      ages.map((age) => passed(ago(age))),
    );
    const over = async (from?: number, to = -1) => {
      const { span, total } = await readOverview(database, {
        since: from && Date.now() - from,
        until: Date.now() - to,
      });
      return [span / MINUTE, total.requests];
    };
    expect(await over(60 * MINUTE)).toEqual([1, 2]);
    expect(await over(DAY)).toEqual([15, 3]);
    expect(await over(7 * DAY)).toEqual([120, 4]);
    expect(await over()).toEqual([1440, 5]);
    expect(await over(620 * MINUTE, 580 * MINUTE)).toEqual([15, 1]);
    expect(await over(-DAY, -2 * DAY)).toEqual([1, 0]);
    expect((await readOverview(await holding(await newLocation(), [passed()]), {})).span).toBe(MINUTE);
  });

  test('a sum takes every request of its period once, whichever buckets it is read from', async () => {
    const now = Date.now();
    const events = times(400, (n) => retried({ requestId: `r${n}`, startedAt: now - Math.ceil(n ** 2.3) * 1000 }));
    const database = await holding(await newLocation(), events);
    for (const minutes of [7, 50, 100, 700, 1700, 5000, 13_000]) {
      for (const until of [undefined, now - (minutes * MINUTE) / 5]) {
        const overview = await readOverview(database, { since: now - minutes * MINUTE, until });
        const { length } = events.filter(({ startedAt }) => startedAt >= overview.since && startedAt < overview.until);
        const sums = [overview.total, ...overview.models, ...overview.tools, ...overview.problems];
        expect(sums.map(({ faulty }) => faulty)).toEqual(times(4, () => length));
      }
    }
  });

  test('invented names, labels and arguments make a bounded number of counts, and none is lost', async () => {
    const events = times(1200, (index) => [
      retried({}, invented(`tool_${index}`)),
      retried({}, faulty({}, { code: 'unexpected_argument', path: `/key_${index}` })),
      passed({ label: `session-${index}`, model: `model-${index}` }),
    ]);
    const database = await holding(await newLocation(), events.flat());
    const { total, tools, labels, models, problems } = await readOverview(database, {});
    expect(total.requests).toBe(3600);
    expect(tools.map(({ name }) => name).sort()).toEqual(['(undeclared)', 'stock_check']);
    expect([models.length, labels.length]).toEqual([101, 201]);
    expect(problems.slice(0, 2)).toMatchObject([
      { tool: '(undeclared)', faulty: 1200, replies: 2400 },
      { path: '(other)', faulty: 200 },
    ]);
  });

  test.each(
    ["'); drop table callsieve_requests; --", 'nul\0in', 'lone\ud800', '库存 🧮', 'long'.repeat(5000)].map((text) => [
      JSON.stringify(text.slice(0, 20)),
      text,
    ]),
  )('the text %s is safe in every field, and can be filtered by', async (_, text) => {
    const event = rejected(
      { model: text, label: text },
      faulty({ name: text, arguments: text, schema: { const: text } }, { path: `/${text}`, message: text }),
    );
    const database = await holding(await newLocation(), [event]);
    const names = { model: text, label: text, tool: text };
    expect(await findRequests(database, event.requestId)).toEqual([event]);
    expect(await findRequests(database, text)).toEqual([]);
    expect((await listRequests(database, { ...names, path: `/${text}`, limit: 9 })).requests).toHaveLength(1);
    expect((await readOverview(database, names)).problems).toMatchObject([{ faulty: 1, replies: 1 }]);
  });

  test('huge arguments, bottomless schemas and absurd token counts are kept within bounds', async () => {
    let schema = {};
    for (let depth = 0; depth < 100_000; depth++) schema = { items: schema };
    const huge = faulty({ arguments: `{"a":"${'x'.repeat(30_000_000)}"}`, schema });
    huge.usage = { input: 1e300, output: 0.5 };
    huge.calls = times(5000, () => huge.calls).flat();
    const event = rejected({}, huge);
    const database = await holding(await newLocation(), [event]);
    const [stored] = await findRequests(database, event.requestId);
    expect(JSON.stringify(stored).length).toBeLessThan(1.3 * 2 ** 20);
    expect(stored?.attempts[0]?.calls[0]).toMatchObject({
      clipped: true,
      arguments: expect.stringMatching(/^{"a":"x+…$/),
    });
    expect((await readOverview(database, {})).total.tokens).toBe(2);
  });
});
