import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { StreamEvent } from '../../src/core/frame.ts';
import { SseSplitter } from '../../src/protocols/sse/splitter.ts';

const TOKENS = [
  'data',
  'data:',
  'data: ',
  'event: ',
  'event',
  'id: 1',
  ':',
  ' ',
  'x',
  '東🙂',
  '\uFEFF',
  '\u2028',
  '\n',
  '\n',
  '\n\n',
  '\r',
  '\r\n',
];
const stream = fc.array(fc.constantFrom(...TOKENS), { maxLength: 30 }).map((tokens) => tokens.join(''));

/** The format read the plain way, a line at a time. */
function plainly(text: string): [string | undefined, string][] {
  const events: [string | undefined, string][] = [];
  let name: string | undefined;
  let data: string[] = [];
  for (const line of [...text.split(/\r\n|\r|\n/), '']) {
    const [field, ...rest] = line.replace(/^\uFEFF/, '').split(':');
    const value = rest.join(':').replace(/^ /, '');
    if (field === 'data') data.push(value);
    if (field === 'event') name = value;
    if (line !== '') continue;
    events.push([name, data.join('\n')]);
    [name, data] = [undefined, []];
  }
  return events;
}

const saysSomething = ([name, data]: [string | undefined, string]) => name !== undefined || data !== '';

test('events keep every byte and mean the same wherever the stream is cut', () => {
  fc.assert(
    fc.property(stream, fc.array(fc.nat(12)), (text, sizes) => {
      const bytes = Buffer.from(text);
      const splitter = new SseSplitter();
      const events: StreamEvent[] = [];
      let at = 0;
      for (const size of [...sizes, bytes.length]) {
        events.push(...splitter.push(bytes.subarray(at, at + size)));
        at += size;
      }
      events.push(...[splitter.end() ?? []].flat());
      expect(Buffer.concat(events.map(({ raw }) => raw)).toString()).toBe(text);
      expect(events.map(({ name, data }): [string | undefined, string] => [name, data]).filter(saysSomething)).toEqual(
        plainly(text).filter(saysSomething),
      );
    }),
  );
});
