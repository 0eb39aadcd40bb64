import { pino } from 'pino';
import { expect, test } from 'vitest';
import type { SieveEvent } from '../../src/core/events.ts';
import { logTo } from '../../src/telemetry/log.ts';
import { attempt, FAILED, GAVE_UP, HANDED_BACK } from './samples.ts';

function lineOf(event: SieveEvent) {
  let written = '';
  logTo(pino({}, { write: (line) => (written = line) })).emit(event);
  return JSON.parse(written);
}

test('the log says when a call was handed back, and to whom', () => {
  const fields = { agent: 'codex', conversation: 'c7', handedBack: 'unchanged' };
  expect(lineOf(HANDED_BACK)).toMatchObject(fields);
  expect(lineOf({ ...HANDED_BACK, ...attempt(HANDED_BACK.attempts[0]), event: 'call_rejected' })).toMatchObject({
    ...fields,
    msg: expect.stringContaining('handed back to codex'),
  });
});

test('the log tells an answer from a call, and a dropped attempt from an error', () => {
  const line = lineOf(GAVE_UP);
  expect(line).toMatchObject({ ending: 'answer', strategy: 'feedback', dropped: ['samples_differ'] });
  expect(line).not.toHaveProperty('error');
  expect(lineOf({ ...FAILED, cause: 'Too many.' })).toMatchObject({ error: 'upstream_429', cause: 'Too many.' });
});

test('a suspicion is logged apart from faults', () => {
  const line = lineOf({ ...GAVE_UP, ...attempt(GAVE_UP.attempts[0]), event: 'reply_suspected' });
  expect(line).toMatchObject({ faults: [], suspicions: [{ code: 'empty_reply' }] });
});
