import { expect, test } from 'vitest';
import { checkChoice } from '../../src/validation/checks/check.ts';
import { needWatchdog, tryWithin, within } from '../../src/validation/deadline.ts';
import { HERMES } from '../leaks/samples.ts';
import { contextOf, saying } from '../repair/support.ts';

const soon = () => performance.now() + 50;
const codes = (...inputs: Parameters<typeof checkChoice>) => checkChoice(...inputs).map(({ code }) => code);

function endless(): never {
  needWatchdog();
  for (;;);
}

test("work inside other work has that one's deadline, and cannot catch its end", () => {
  const inner = () => tryWithin(Number.POSITIVE_INFINITY, endless, () => 'caught');
  expect(tryWithin(soon(), inner, (reason) => reason)).toMatch(/^checking takes more than/);
  expect(within(undefined, () => 'the next one runs')).toBe('the next one runs');
});

test('a leak is found after a long answer', () => {
  const text = 'The rooms on the upper floor look out on the sea.\n'.repeat(100_000);
  expect([codes(saying(text), contextOf()), codes(saying(text + HERMES), contextOf())]).toEqual([[], ['leaked_call']]);
});
