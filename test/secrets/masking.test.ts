import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pathWithoutData } from '../../src/recovery/path-without-data.ts';
import { findKeyShapes } from '../../src/recovery/secrets/key-shapes.ts';
import { findNamedValues } from '../../src/recovery/secrets/named-values.ts';
import { isSecretName, secretNamesIn } from '../../src/recovery/secrets/secret-names.ts';
import { maskSpans } from '../../src/recovery/secrets/span.ts';

const mask = (text: string) => maskSpans(text, [...findNamedValues(text, isSecretName), ...findKeyShapes(text)]);
const words = (text: string) => text.split(/\s+/);

test.each(
  words(`password newPassword2 PGPASSWORD db_pass password_confirmation apiKey X-API-Key client_secret token
  accessToken aws_secret_access_key Authorization Set-Cookie private_key_pem credentials otp passphrase passcode pwd
  cardNumber seed_phrase mnemonic auth bearer jwt totp pin pinCode cvv cvc ssn`),
)('%s names a secret', (name) => expect(isSecretName(name)).toBe(true));

test.each(
  words(`max_tokens maxTokens author authority key sort_key keyword token_type page_token secret_name password_length
  bypass compass shipping passenger tokenizer`),
)('%s names none', (name) => expect(isSecretName(name)).toBe(false));

// In each sample, § stands for the secret.
test.each([
  '{"password": "§", "author": "Ann"}',
  '{"password": "§',
  '{"password" "§", "n": 1}',
  '{"pass\\u0077ord": §, "n": 1}',
  "{'password': '§', 'n': 1}",
  '{password: §, n: 1}',
  '"{\\"password\\": \\"§\\", \\"n\\": 1}"',
  '{"credentials": {"user": "§", "more": ["§", null]}, "n": "kept"}',
  '{"headers": [{"name": "Authorization", "value": "§"}]}',
  '{"command": "cd app\\nDB_PASSWORD=§ run --token § --author ann"}',
  '{"command": "export API_KEY=\\"§\\"; curl -u ann:§ host"}',
  '{"url": "postgres://ann:§@db/x?api_key=§&page=2"}',
  'login(user="ann", password="§")',
  '<parameter=password>\n§\n</parameter><parameter=user>\nann\n</parameter>',
  '<parameter name="password" string="true">§</parameter>',
  '<arg_key>password</arg_key>\n<arg_value>§</arg_value>',
  '<login><password>§</password></login>',
  'call:login{password:<|"|>§<|"|>,n:1}',
  'call:login{password:<escape>§<escape>}',
])('%j is masked', (sample) => {
  expect(mask(sample.replaceAll('§', 'tulip-7'))).toBe(sample.replaceAll('§', '[masked]'));
});

test.each([
  ['{"password": "my "own" tulip", "n": 1}', '{"password": "[masked]", "n": 1}'],
  ['{"pin": 1234, "auth": {"a": [5]}}', '{"pin": "[masked]", "auth": {"a": ["[masked]"]}}'],
  [`use sk-${'a1'.repeat(12)} or ghp_${'b'.repeat(36)}.`, 'use [masked] or [masked].'],
  [`"a\\nAKIA${'A'.repeat(16)}"`, '"a\\n[masked]"'],
  ['"-----BEGIN RSA PRIVATE KEY-----\\nMIIE\\nabc=\\n-----END"', '"-----BEGIN RSA PRIVATE KEY-----[masked]-----END"'],
])('%j becomes %j', (text, masked) => expect(mask(text)).toBe(masked));

test.each([
  '{"max_tokens": 5, "password": null, "token": "", "auth": true}',
  '{"prompt": "Enter the password:", "n": "task-list-of-the-northern-warehouse"}',
  '{"code": "if (password == other) log(token)", "note": "Basic arithmetic"}',
])('%j is left as it is', (text) => expect(mask(text)).toBe(text));

test('valid JSON stays valid, and a password is masked whatever it holds and whatever stands before it', () => {
  const pieces = [
    '"',
    "'",
    '\\',
    '\n',
    ' ',
    ':',
    '=',
    '{',
    '[',
    ']',
    ',',
    'a',
    '1',
    'token',
    '<token>',
    '</',
    '--pwd ',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, text, (note, secret) => {
      expect(JSON.parse(mask(JSON.stringify({ note, password: `x${secret}x`, n: 1 })))).toMatchObject({
        password: '[masked]',
        n: 1,
      });
    }),
    { numRuns: 3000 },
  );
});

test('a schema marks names through references, unions, lists and maps', () => {
  const hidden = { $ref: '#/$defs/hidden' };
  const isSecret = secretNamesIn([
    {
      $defs: { hidden: { type: 'string', format: 'password' } },
      properties: {
        code: { anyOf: [hidden, { type: 'null' }] },
        codes: { items: hidden },
        env: { additionalProperties: { writeOnly: true } },
        account: { properties: { user: {}, magic_word: hidden } },
      },
    },
  ]);
  expect(words('code codes env account user magicWord').filter(isSecret)).toEqual(words('code codes env magicWord'));
});

test.each([
  ['/roles/alice@example.com/level', '/roles/*/level'],
  ['/roles/4915112345', '/roles/*'],
  ['/roles/alice', '/roles/*'],
  ['/rows/3/id', '/rows/3/id'],
  ['/colour', '/colour'],
  ['/alice@example.com', '/*'],
  ['/free/alice/0', '/free/*/*'],
])('without data, the path %s is %s', (path, kept) => {
  const properties = {
    roles: { additionalProperties: { $ref: '#/$defs/role' } },
    rows: { items: { required: ['id'] } },
    free: {},
  };
  const schema = { properties, additionalProperties: false, $defs: { role: { properties: { level: {} } } } };
  expect(pathWithoutData(path, [schema])).toBe(kept);
});
