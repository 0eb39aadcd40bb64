import Fastify from 'fastify';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { beforeAll, describe, expect, onTestFinished } from 'vitest';
import type { RequestDone } from '../../src/core/events.ts';
import { inspector } from '../../src/inspector/plugin.ts';
import { holding, newFile, open } from '../store/stores.ts';
import { findProgram } from '../support/programs.ts';

const CHROMIUM = findProgram('Chromium', ['chromium', 'chromium-browser', 'google-chrome']);
export const TOKEN = 'a+token/with=signs&more';

let browser: Browser;

export function describeInChromium(tests: () => void): void {
  describe.skipIf(!CHROMIUM)('in Chromium', () => {
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath: CHROMIUM, args: ['--disable-background-networking'] });
      return () => browser.close();
    });
    tests();
  });
}

/** The test fails if the page throws, breaks its policy, loads from elsewhere or puts the token in a URL. */
export async function openPage(url: string, hash = `#token=${TOKEN}`, options?: BrowserContextOptions): Promise<Page> {
  const context = await browser.newContext(options);
  const troubles: string[] = [];
  context.on('weberror', (error) => troubles.push(error.error().message));
  context.on('console', (message) => /Content.Security/.test(message.text()) && troubles.push(message.text()));
  context.on(
    'request',
    (request) => (!request.url().startsWith(url) || request.url().includes('signs')) && troubles.push(request.url()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(troubles).toEqual([]);
  });
  const page = await context.newPage();
  await page.goto(`${url}/_callsieve/${hash}`);
  return page;
}

/** The inspector alone, on a store that holds `events`. */
export async function browsing(events: RequestDone[], options?: BrowserContextOptions) {
  const path = newFile();
  await holding(path, events);
  const { store } = open(path);
  const app = Fastify({ forceCloseConnections: true }).register(inspector, {
    prefix: '/_callsieve',
    store,
    token: TOKEN,
  });
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => app.close());
  const page = await openPage(url, undefined, options);
  return { page, path, store, go: (hash: string) => page.goto(`${url}/_callsieve/${hash}`) };
}

/** A tab that becomes visible loads at once, which spares a test the wait for the page's timer. */
export const textOf = (page: Page, selector: string) =>
  expect.poll(
    async () => {
      await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
      return page.locator(selector).allInnerTexts();
    },
    { timeout: 20_000, interval: 100 },
  );

/** Waits until the elements' text, taken together, matches. */
export const expectText = (page: Page, selector: string, pattern: RegExp) =>
  textOf(page, selector).toSatisfy(
    (texts: string[]) => pattern.test(texts.join('\n')),
    `${selector} to match ${pattern}`,
  );
