// How the page behaves over time: when answers are late, when rows come in, and on the way back.
import Libsql from 'libsql';
import { expect, test } from 'vitest';
import { failed, faulty, passed, retried } from '../store/events.ts';
import { browsing, describeInChromium, expectText, textOf } from './browser.ts';

describeInChromium(() => {
  test("when the proxy hangs, one filter's figures never stand under another, and old ones are dated", async () => {
    const { page } = await browsing([retried(), passed({ model: 'large' })]);
    await textOf(page, '.tiles').toHaveLength(1);
    await page.route('**/api/**', () => {});
    await page.clock.install();
    await page.getByLabel('model', { exact: true }).selectOption('large');
    await textOf(page, '.loading').toHaveLength(1);
    expect(await page.locator('.tiles').count()).toBe(0);
    const alertsLater = async () => page.clock.fastForward(3000).then(() => page.getByRole('alert').allInnerTexts());
    await expect.poll(alertsLater, { timeout: 20_000 }).toEqual(['The proxy or its store is not answering.']);
    await page.goBack();
    await expect.poll(alertsLater, { timeout: 20_000 }).toEqual([expect.stringContaining('What is shown is from 2')]);
  });

  test('a locked store is not an empty one', async () => {
    const { page, path, store } = await browsing([]);
    await expectText(page, 'main', /No requests yet/);
    const other = new Libsql(path, { timeout: 5000 });
    other.exec('begin immediate');
    store.emit(retried());
    await expectText(page, 'main', /^(?!.*No requests yet).*locked/s);
    await page.getByRole('link', { name: 'Requests' }).click();
    await expectText(page, 'main', /^(?!.*None so far).*locked.*newest first/s);
    other.exec('rollback');
    other.close();
    await textOf(page, '.request').toHaveLength(1);
  });

  test('Back restores the place, the pause and what was expanded', async () => {
    const events = Array.from({ length: 40 }, (_, n) => retried({}, faulty({}, { path: `/key_${n}` })));
    const { page, store } = await browsing(events);
    const scrollY = () => page.evaluate<number>('scrollY');
    async function visitAndReturn(row: string): Promise<void> {
      await page.locator(row).nth(20).scrollIntoViewIfNeeded();
      const place = await scrollY();
      expect(place).toBeGreaterThan(500);
      await page.locator(`${row} .cover`).nth(20).dispatchEvent('click');
      await textOf(page, '.attempt').toHaveLength(2);
      await page.goBack();
      await expect.poll(scrollY, { timeout: 20_000 }).toBe(place);
    }
    await page.getByRole('button', { name: 'Show 25 more' }).click();
    await visitAndReturn('.problem');
    await textOf(page, '.problem').toHaveLength(30);

    await page.getByRole('link', { name: 'Requests', exact: true }).click();
    await textOf(page, '.request').toHaveLength(40);
    await page.getByRole('button', { name: 'pause' }).click();
    store.emit(retried());
    await expect.poll(() => store.waitingMs, { timeout: 20_000 }).toBeUndefined();
    await visitAndReturn('.request');
    await textOf(page, '.live').toEqual(['Paused: resume']);
    await textOf(page, '.request').toHaveLength(40);

    await page.goForward();
    await page.getByText('Exact text').first().click();
    await textOf(page, 'details[open]').toHaveLength(1);
    await page.goBack();
    await textOf(page, '.request').toHaveLength(40);
    await page.goForward();
    await textOf(page, 'details[open]').toHaveLength(1);
  });

  test('rows wait while the pointer is on the list, and a conversation reads in order', async () => {
    const talk = { conversation: 'talk-7', agent: 'pi' };
    const { page, go, store } = await browsing([retried({ requestId: 'first', ...talk }), retried()]);
    await go('#/requests?agent=pi');
    await page.locator('.request').hover();
    store.emit(failed('upstream_502', 'No runner.', talk));
    await textOf(page, '.live').toEqual(['1 new: pause']);
    await textOf(page, '.request').toHaveLength(1);
    await page.mouse.move(0, 0);
    await expectText(page, '.request', /No runner.*wrong_type/s);

    await go('#/requests/first');
    await page.getByRole('link', { name: 'talk-7' }).click();
    await expectText(page, '.request', /^(?!(.*wrong_type){2}).*wrong_type.*No runner/s);
  });
});
