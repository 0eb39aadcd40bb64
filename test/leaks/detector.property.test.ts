import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findLeak, LeakDetector } from '../../src/validation/leaks/detector.ts';
import { ANSWERS, BROKEN, LEAKS, REQUEST, UNCLEAR } from './samples.ts';

const SAMPLES = Object.values({ ...LEAKS, ...BROKEN, ...UNCLEAR, ...ANSWERS });
const GLUE = [
  '\n',
  '\n\n',
  ' ',
  '    ',
  '`',
  '```',
  '"',
  '\\',
  '> ',
  '</think>',
  'So ',
  '<think>',
  'Let me see.',
  '<code>',
  '</code>',
  '```md\n',
  '| ',
  '(',
  '=',
  '<',
  '{',
  '[',
  '😀',
];

const sample = fc.constantFrom(...SAMPLES);
const piece = fc.oneof(
  sample,
  fc.constantFrom(...GLUE, ' '.repeat(300)),
  fc.tuple(sample, fc.nat(80)).map(([text, length]) => text.slice(0, length)),
  fc.tuple(sample, fc.nat(60), fc.nat(12)).map(([text, at, lost]) => text.slice(0, at) + text.slice(at + lost)),
);
const texts = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(''));

function expectSameWhenCut(text: string, sizes: readonly number[]): void {
  const whole = new LeakDetector(REQUEST).end(text);
  const detector = new LeakDetector(REQUEST);
  let safe = 0;
  for (let at = 0, turn = 0; at < text.length; turn++) {
    const end = Math.min(text.length, at + (sizes[turn % sizes.length] ?? 1));
    detector.push(text.slice(at, end));
    if (detector.safe < safe || detector.safe > Math.min(end, whole?.start ?? end))
      expect.fail(`safe went from ${safe} to ${detector.safe} at ${end}`);
    safe = detector.safe;
    at = end;
  }
  expect([findLeak(text, REQUEST), detector.end()]).toEqual([whole, whole]);
}

test('every sample gives the same verdict one character at a time', () => {
  for (const text of SAMPLES) expectSameWhenCut(text, [1]);
});

test('the verdict does not depend on the cuts, and released text is never part of a leak', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  fc.assert(fc.property(texts, fc.oneof(fc.constant([1]), sizes), expectSameWhenCut), { numRuns: 500 });
});

test('a verdict is reused only for the same text and the same tools', () => {
  const withoutTools = { ...REQUEST, tools: [] };
  fc.assert(
    fc.property(texts, texts, (first, second) => {
      const [ofFirst, ofSecond] = [first, second].map((text) => new LeakDetector({ ...REQUEST }).end(text));
      const found = [first, first, second, first].map((text) => findLeak(text, REQUEST));
      expect([...found, findLeak(first, withoutTools)]).toEqual([ofFirst, ofFirst, ofSecond, ofFirst, undefined]);
    }),
  );
});

test('nothing in a fence after prose is a leak', () => {
  fc.assert(
    fc.property(texts, (text) => {
      const fence = '`'.repeat(20);
      expect(findLeak(`For example:\n${fence}\n${text}\n${fence}\n`, REQUEST)).toBeUndefined();
    }),
  );
});
