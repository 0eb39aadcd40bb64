import { expect, test } from 'vitest';
import { localTime, readDate } from '../../src/inspector/read-date.ts';

const NOW = new Date(2030, 2, 1, 9, 30).getTime();

test.each([
  ['today', '2030-03-01 00:00:00'],
  ['yesterday', '2030-02-28 00:00:00'],
  ['Yesterday 14:05', '2030-02-28 14:05:00'],
  ['2030-01-31', '2030-01-31 00:00:00'],
  ['2030-01-31 14:00', '2030-01-31 14:00:00'],
])('%s is local time', (text, time) => expect(localTime(readDate(text, NOW) ?? 0)).toBe(time));

test.each(['tomorrow', 'yesterday 25:00', '2030-13-01', '2h'])('%s is no date', (text) =>
  expect(readDate(text, NOW)).toBeUndefined(),
);
