import { expect, test } from 'vitest';
import { newFile } from '../store/stores.ts';
import { ask, calling, wrongAtFirst } from '../store/traffic.ts';
import { startProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';
import { describeInChromium, expectText, openPage, TOKEN, textOf } from './browser.ts';

async function visit(hash?: string) {
  const upstream = await startUpstream(wrongAtFirst());
  const { url } = await startProxy({ upstream: upstream.url, store: newFile(), adminToken: TOKEN });
  return { page: await openPage(url, hash), url, upstream };
}

describeInChromium(() => {
  test('the overview fills by itself, and leads to one rejected call beside its schema', async () => {
    const { page, url, upstream } = await visit();
    await textOf(page, '.command').toEqual([expect.stringContaining(`curl ${url}/v1/chat/completions`)]);
    expect(page.url()).toBe(`${url}/_callsieve/#/`);

    upstream.script(calling({ sku: 'A-1', count: '42' }));
    await ask(url);
    upstream.script(calling({ sku: 'A-1', count: 42 }));
    for (let count = 0; count < 10; count++) await ask(url);
    upstream.script(wrongAtFirst());
    for (let count = 0; count < 9; count++) await ask(url);
    const story =
      /small\s+stock_check\/count\s+wrong_type.*the string "42".*50% of 20 replies.*retry fixes 90% \(9 of 10\)/s;
    await textOf(page, '.problem').toEqual([expect.stringMatching(story)]);

    const chart = page.locator('.u-over');
    const { width = 0 } = (await chart.boundingBox()) ?? {};
    await chart.dragTo(chart, { sourcePosition: { x: width / 2, y: 20 }, targetPosition: { x: width - 2, y: 20 } });
    await expect.poll(() => page.url()).toMatch(/#\/\?since=.+&until=/);

    await page.locator('.problem').click({ position: { x: 20, y: 20 } });
    await textOf(page, 'h1').toEqual([expect.stringContaining('The client got attempt 2')]);
    await textOf(page, '.attempt.invalid mark:visible').toEqual(['"42"', '"integer"']);
    await textOf(page, '.attempt.valid mark').toEqual(['42']);
    const [first, second] = await Promise.all((await page.locator('.attempt').all()).map((each) => each.boundingBox()));
    expect(second?.y).toBe(first?.y);

    const tab = await page.context().newPage();
    await tab.goto(page.url());
    await textOf(tab, '.attempt h2').toEqual(['Attempt 1', 'Attempt 2 by feedback']);
  });

  test('the list is live, keeps its filter in the URL, and works by keyboard', async () => {
    const { page, url } = await visit();
    const { id } = await ask(url, { model: 'large' });
    await ask(url);
    await textOf(page, '.problem').toHaveLength(2);
    await page.getByRole('link', { name: 'Requests' }).press('Enter');
    await textOf(page, '.request').toHaveLength(2);
    await page.getByLabel('model').selectOption('large');
    await textOf(page, '.request').toHaveLength(1);
    await page.reload();
    for (const model of ['small', 'large']) await ask(url, { model });
    await page.locator('.request').nth(1).waitFor();
    await textOf(page, '.request').toEqual([expect.stringContaining('large'), expect.stringContaining('large')]);

    await page.getByRole('button', { name: 'pause' }).focus();
    for (const key of ['Tab', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    await textOf(page, '.facts').toEqual([expect.stringContaining(id)]);
    await page.goBack();
    expect(page.url()).toBe(`${url}/_callsieve/#/requests?model=large`);
  });

  test('HTML, terminal escapes and SQL show as text in every view, even a narrow one', async () => {
    const { page, url, upstream } = await visit();
    const text = `<img src=x onerror=alert(1)>'; drop table callsieve_requests; --`;
    upstream.script({
      calls: [
        { name: `${text}\u001b[2J`, arguments: { text } },
        { name: 'stock_check', arguments: { sku: 'A', count: text } },
      ],
    });
    await ask(url, { model: text, headers: { 'x-callsieve-label': text } });
    await page.setViewportSize({ width: 360, height: 700 });
    for (const link of ['Overview', 'Requests', undefined]) {
      await (link ? page.getByRole('link', { name: link, exact: true }) : page.locator('.request .cover')).click();
      await textOf(page, link === 'Overview' ? '.rows' : link ? '.request' : '.attempts').toEqual([
        expect.stringContaining(`${text}\\u001b[2J`),
      ]);
      expect(await page.locator('main img').count()).toBe(0);
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    }
  });

  test('a token that was copied with an ellipsis is refused, and a label keeps its accents', async () => {
    const { page, url } = await visit('#token=a+token…');
    await expectText(page, '[role=alert]', /not the admin token/);
    await ask(url, { headers: { 'x-callsieve-label': Buffer.from('café').toString('latin1') } });
    await page.getByLabel('Admin token').fill(TOKEN);
    await page.keyboard.press('Enter');
    await expectText(page, '[aria-label="By label"]', /café/);
  });

  test('without the token the page only asks for it', async () => {
    const { page, url } = await visit('#/requests');
    await ask(url);
    await page.getByLabel('Admin token').fill('wrong');
    await page.keyboard.press('Enter');
    await textOf(page, '[role=alert]').toEqual([expect.stringContaining('not the admin token')]);
    expect(await page.content()).not.toContain('stock_check');
    await page.getByLabel('Admin token').fill(TOKEN);
    await page.keyboard.press('Enter');
    await textOf(page, '.request').toEqual([expect.stringContaining('stock_check')]);
  });
});
