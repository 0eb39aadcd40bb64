import { expect, test } from 'vitest';
import { requestWithTools } from '../../src/core/request.ts';
import { repairChoice } from '../../src/recovery/strategies/repair/repair.ts';
import { checkChoice } from '../../src/validation/checks/check.ts';
import { needWatchdog, tryWithin, within } from '../../src/validation/deadline.ts';
import { HERMES } from '../leaks/samples.ts';
import { call, calling, contextOf, saying } from '../repair/support.ts';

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

test('text that cannot be read in time passes, but no call beside it does', () => {
  const text = `${'<tool_call> '.repeat(2_000_000)}${HERMES}`;
  expect(codes(saying(text), contextOf({ deadline: soon() }))).toEqual([]);
  const beside = { ...calling(call('list_rooms', '{}'), call('list_rooms', '{}')), text };
  expect(codes(beside, contextOf({ deadline: soon() }))).toEqual(['unchecked_call']);
});

test('a leak is found after a long answer', () => {
  const text = 'The rooms on the upper floor look out on the sea.\n'.repeat(100_000);
  expect([codes(saying(text), contextOf()), codes(saying(text + HERMES), contextOf())]).toEqual([[], ['leaked_call']]);
});

test('a repair that runs out of time repairs nothing', () => {
  const schema = { properties: { code: { pattern: '^(?=a)(a+)+$' } } };
  const request = requestWithTools([{ kind: 'function', name: 'find', schema }]);
  const choice = calling(call('find', `{'code': '${'a'.repeat(80)}!'}`));
  expect(repairChoice(choice, contextOf({ request, deadline: soon() }), [])).toBeUndefined();
});
