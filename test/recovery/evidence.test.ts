import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Evidence } from '../../src/recovery/strategies/regenerate/support/evidence.ts';

const supports = (text: string, value: string | number) =>
  typeof value === 'number' ? new Evidence(() => text).hasNumber(`${value}`) : new Evidence(() => text).hasText(value);

test.each<[string, string | number]>([
  ['Send $1,250.50 today.', 1250.5],
  ['Überweise 1.250,50 €.', 1250.5],
  ['Un prêt de 1 000 000 euros', 1_000_000],
  ['A loan of 12,50,000 rupees', 1_250_000],
  ['at 3.5% a year', 0.035],
  ['about 5k users', 5000],
  ['预算是3万元', 30_000],
  ['5만원 보내줘', 50_000],
  ['переведи 5 тысяч', 5000],
  ['119.5 W', -119.5],
  ['rows 3,4,5', 4],
  ['a table for forty-two', 42],
  ['a hundred of them', 100],
  ['una mesa para cuatro', 4],
  ['столик на три персоны', 3],
  ['请订两张票', 2],
  ['我要十五个', 15],
  ['三人で予約して', 3],
  ['احجز ٤ غرف', 4],
  ['मुझे ५ टिकट चाहिए', 5],
  ['ขอ ๗ ชิ้น', 7],
  ['order ord_1234, please', 'ORD-1234'],
  ['Mail ada@example.com.', 'ada@example.com'],
  ['You are in /srv/app. Open src/main.ts', '/srv/app/src/main.ts'],
  ['see example.com/docs', 'https://example.com/docs'],
  ['a flat in Berkeley', 'Berkeley, CA'],
  ['flights to Malmö', 'Malmo'],
  ['Какая погода в Москве?', 'Москва'],
  ['北京今天天气怎么样', '北京市'],
  ['서울의 날씨는?', '서울'],
  ['ما الطقس بالقاهرة؟', 'القاهرة'],
  ['show the archived ones', 'archive'],
  ['translate it to French', 'fr'],
  ['on the 14th of March 2027', '2027-03-14'],
  ['am 3. Dezember 2027', '2027-12-03'],
  ['at 2 in the afternoon', '14:00'],
])('%j supports %j', (text, value) => expect(supports(text, value)).toBe(true));

test.each<[string, string | number]>([
  ['Pay Acme.', 250],
  ['Pay 2500.', 250],
  ['Pay 1,000,000.', 1],
  ['It weighs 3.5 kg.', 5],
  ['Is A-7 in stock?', 7],
  ['It is due at once.', 11],
  ['我要二十个', 2],
  ['Посмотри', 3],
  ['order ORD-1234', 'ORD-123'],
  ['42 of A-7', 'A-42'],
  ['Mail Ada.', 'ada@example.com'],
  ['I love my new bike', 'New York'],
  ['北京今天天气怎么样', '南京'],
  ['Какая погода?', 'Москва'],
  ['on March 15th', '2022-03-15'],
  ['on 15 April 2027', '2027-03-15'],
  ['at 2 or so', '14:30'],
  ['anything', ''],
])('%j does not support %j', (text, value) => expect(supports(text, value)).toBe(false));

test('long ids are compared digit by digit', () => {
  const evidence = new Evidence(() => 'account 9007199254740993');
  expect([evidence.hasNumber('9007199254740993'), evidence.hasNumber('9007199254740992')]).toEqual([true, false]);
});

test('a number is found however a locale writes it', () => {
  const locales = fc.constantFrom('en', 'de', 'fr', 'de-CH', 'en-IN', 'ar-EG', 'fa', 'bn', 'my', 'th-u-nu-thai');
  fc.assert(
    fc.property(fc.nat(1e9), locales, (cents, locale) => {
      const written = (cents / 100).toLocaleString(locale);
      expect(supports(`Pay ${written} now.`, cents / 100), written).toBe(true);
    }),
  );
});

test('no text or value makes it throw', () => {
  const text = fc.string({ unit: 'binary' });
  fc.assert(
    fc.property(text, fc.oneof(text, fc.double({ noNaN: true })), (said, value) => {
      expect(supports(said, value)).toBeTypeOf('boolean');
    }),
  );
});
