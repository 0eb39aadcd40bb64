import { expect, test } from 'vitest';
import { percent, share } from '../../src/util/statistics.ts';

test.each([
  [81, 263, 0.2553, 0.3662],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
])('%i of %i has the Wilson interval', (count, of, low, high) => {
  expect(share(count, of)).toMatchObject({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });
});

test('only never and always are 0% and 100%', () => {
  const rates = [0, 0.00001, 0.0123, 0.0996, 0.5, 0.996, 0.99999, 1];
  expect(rates.map(percent)).toEqual(['0%', '<0.1%', '1.2%', '10%', '50%', '99.6%', '>99.9%', '100%']);
});
