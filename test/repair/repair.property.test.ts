import fc from 'fast-check';
import { expect, test } from 'vitest';
import { repairChoice } from '../../src/recovery/strategies/repair/repair.ts';
import { checkChoice } from '../../src/validation/checks/check.ts';
import { BOOKING, LEAKS } from '../leaks/samples.ts';
import { call, calling, contextOf, meaning, saying, validRepair } from './support.ts';

const TRAPS = [
  '"',
  "'",
  '\\',
  '\n',
  ',}',
  '}{',
  '```',
  'True',
  '42',
  'null',
  '(',
  ' <|call|>.',
  ' </tool_call>.',
  'é',
  ' ',
];
const strings = fc.array(fc.constantFrom(...TRAPS), { maxLength: 5 }).map((parts) => parts.join(''));
const mails = fc.record(
  {
    body: strings,
    copy_to: fc.array(strings, { maxLength: 3 }),
    urgent: fc.boolean(),
    files: fc.array(fc.record({ size: fc.integer(), note: strings }, { noNullPrototype: true }), { maxLength: 3 }),
  },
  { requiredKeys: ['body'], noNullPrototype: true },
);

function python(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'string') return `'${value.replace(/['\\]/g, '\\$&')}'`;
  if (Array.isArray(value)) return `[${value.map((item) => `${python(item)},`).join(' ')}]`;
  if (typeof value !== 'object' || value === null) return String(value);
  return `{${Object.entries(value).map(([key, member]) => `'${key}': ${python(member)}`)}}`;
}

const quoteValues = (mail: object) =>
  JSON.stringify(mail, (key, value) => (['size', 'urgent', 'copy_to'].includes(key) ? JSON.stringify(value) : value));

const spellings = fc.constantFrom<(mail: object) => string>(JSON.stringify, python, quoteValues);
const wrappings = fc.constantFrom<(text: string) => string>(
  String,
  JSON.stringify,
  (text) => `\`\`\`json\n${text}\n\`\`\``,
  (text) => `{"arguments": ${text}}`,
  (text) => `${text}<|call|>`,
  (text) => text + text,
);
const damaged = fc.tuple(mails, spellings, wrappings).map(([mail, spell, wrap]) => ({ mail, text: wrap(spell(mail)) }));

test('a valid call is never changed', () => {
  fc.assert(
    fc.property(mails, fc.jsonValue(), fc.constantFrom(0, 2), (mail, extra, indent) => {
      const choice = calling(
        call('send_mail', JSON.stringify({ ...mail, Urgent: extra }, null, indent)),
        call('list_rooms', JSON.stringify({ arguments: extra })),
      );
      expect(checkChoice(choice, contextOf())).toEqual([]);
      expect(repairChoice(choice, contextOf(), [])).toBeUndefined();
    }),
  );
});

test('a damaged call is repaired into a valid one that means the same', () => {
  fc.assert(
    fc.property(damaged, ({ mail, text }) => {
      const choice = calling(call('Send_Mail', text));
      expect(meaning(validRepair(choice))).toEqual([['send_mail', mail]]);
    }),
  );
});

test('no proper prefix of the arguments is repaired', () => {
  fc.assert(
    fc.property(mails, spellings, (mail, spell) => {
      const text = spell(mail);
      for (let length = 1; length < text.length; length++)
        expect(validRepair(calling(call('send_mail', text.slice(0, length))))).toBeUndefined();
    }),
  );
});

test('a prefix of wrapped arguments is repaired only if it holds all of them', () => {
  fc.assert(
    fc.property(damaged, fc.nat(), ({ mail, text }, cut) => {
      const repair = validRepair(calling(call('send_mail', text.slice(0, cut % text.length))));
      expect([undefined, [['send_mail', mail]]]).toContainEqual(meaning(repair));
    }),
  );
});

test.each(Object.entries(LEAKS))('a prefix of %s is lifted only if it holds the whole call', (_, text) => {
  for (let length = 1; length < text.length; length++)
    expect([undefined, [['book_room', BOOKING]]]).toContainEqual(meaning(validRepair(saying(text.slice(0, length)))));
});
