import { expect, test } from 'vitest';
import type { Step } from '../../src/core/request.ts';
import { call, codes, findings, step } from './support.ts';

const POLL = call('poll', { job: 1, verbose: true });
const SAME = [step(POLL, { done: false, at: 1 })];
const OTHER = step(call('clock'), 'noon');

test.each<[string, Step[][], boolean]>([
  ['two like rounds', [SAME, SAME], true],
  ['two like rounds after others', [[OTHER], SAME, [OTHER, ...SAME]], true],
  [
    'rounds that differ in spelling',
    [SAME, [step(call('poll', '{"verbose":true, "job":1.0}'), '{"at":1,"done":false}')]],
    true,
  ],
  ['rounds with no result', [[{ call: POLL }], [{ call: POLL }]], true],
  ['one round', [[...SAME, ...SAME]], false],
  ['a round between', [SAME, [OTHER], SAME], false],
  ['a changing result', [SAME, [step(POLL, { done: false, at: 2 })]], false],
  ['results that differ past 2^53', [[step(POLL, '9007199254740992')], [step(POLL, '9007199254740993')]], false],
  ['the same name in another namespace', [SAME, [step({ ...POLL, namespace: 'x' }, SAME[0]?.result)]], false],
])('maxRepeats 2 after %s', (_, rounds, isLoop) => {
  expect(codes({ maxRepeats: 2 }, { rounds }, POLL)).toEqual(isLoop ? ['repeated_call'] : []);
});

test('maxRepeats refuses only the repeated call, and tells ids past 2^53 apart', () => {
  const get = (id: string) => call('get', `{"id": ${id}}`);
  const rounds = [[step(get('9007199254740992'), 'none'), step(call('clock', ''), 'noon')]];
  const found = findings(
    { maxRepeats: 1 },
    { rounds },
    get('9007199254740993'),
    get('9007199254740992'),
    call('clock'),
  );
  expect(found).toMatchObject([1, 2].map((position) => ({ code: 'repeated_call', call: position, fromRule: true })));
});

test('maxSteps counts rounds, and then lets only an answer pass', () => {
  expect(codes({ maxSteps: 2 }, { rounds: [[OTHER, ...SAME]] }, POLL)).toEqual([]);
  expect(codes({ maxSteps: 2 }, { rounds: [[OTHER], SAME] }, POLL, POLL)).toEqual(['step_limit', 'step_limit']);
  expect(codes({ maxSteps: 2 }, { rounds: [[OTHER], SAME] })).toEqual([]);
});

test('a long result is compared as text, and holds up no call', () => {
  const page = (last: number) => [step(POLL, [...Array(500_000).keys(), last])];
  expect(codes({ maxRepeats: 2 }, { rounds: [page(1), page(2)] }, POLL)).toEqual([]);
  expect(codes({ maxRepeats: 2 }, { rounds: [page(1), page(1)] }, POLL)).toEqual(['repeated_call']);
});
