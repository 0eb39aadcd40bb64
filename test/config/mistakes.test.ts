import { expect, test } from 'vitest';
import { loadSettings } from '../../src/config/load.ts';
import { load, refusal } from './support.ts';

test.each([
  ['port: 1\nretrys: 3', 'c.yaml:2: retrys is not a setting; did you mean retries?'],
  ['on_exhausted: pass', 'c.yaml:1: on_exhausted is not a setting; did you mean onExhausted?'],
  ['apiKey: k', 'c.yaml:1: apiKey is not a setting; did you mean upstream.apiKey?'],
  ['polcy:', 'c.yaml:1: polcy is not a setting; did you mean policy?'],
  ['policy:\n  allow: [a]\n  denny: [b]', 'c.yaml:3: policy.denny is not a setting; did you mean deny?'],
  ['profiles:\n  a:\n    model: [x]', 'c.yaml:3: profiles.a.model is not a setting; did you mean models?'],
  ['profiles:\n  a:\n    port: 1', 'c.yaml:3: profiles.a.port is not a setting; it belongs at the top level'],
  ['profiles:\n  a b: {}', 'c.yaml:2: profiles.a b must be named with letters, digits, dots, dashes and underscores'],
  ['__proto__: { port: 1 }', expect.stringContaining('c.yaml:1: __proto__ is not a setting')],
  ['retries: "2"', 'c.yaml:1: retries must be a whole number'],
  ['retries: -1\nport: 70000', 'c.yaml:2: port must be at most 65535\nc.yaml:1: retries must be at least 0'],
  ['repair: maybe', 'c.yaml:1: repair must be true or false'],
  ['adminToken: 1234', 'c.yaml:1: adminToken must be text; put it in quotes'],
  ['policy: { deny: shell }', 'c.yaml:1: policy.deny must be a list'],
  ['policy: { risk: { a: risky } }', 'c.yaml:1: policy.risk.a must be one of safe, read, write, destructive'],
  ['skills:\n  - name: a', 'c.yaml:2: skills[0] needs keywords'],
  ['skills: [{ name: a, keywords: [" "] }]', 'c.yaml:1: skills[0].keywords[0] must not be blank'],
  ['ignore: [{}]', 'c.yaml:1: ignore[0] must not be empty'],
  ['ignore: [{ path: count }]', 'c.yaml:1: ignore[0].path must be a JSON Pointer, such as /items/*/qty'],
  ['ignore: [{ code: wrong_typ }]', 'c.yaml:1: ignore[0].code names no fault; did you mean wrong_type?'],
  ['ignore: [{ code: truncated_call }]', 'c.yaml:1: ignore[0].code names truncated_call, which cannot be ignored'],
  [
    'profiles:\n  a:\n    ignore: [{ code: "denied_*" }]',
    'c.yaml:3: profiles.a.ignore[0].code names denied_tool, which cannot be ignored',
  ],
  ['skipRepairs: [enum_case, codeFence]', 'c.yaml:1: skipRepairs[1] names no repair step; did you mean code_fence?'],
  ['profiles: { a: { upstream: "http://127.0.0.1:8787" } }', expect.stringContaining('a.upstream.url is the address')],
  ['store: off', 'c.yaml:1: store must be the path of a SQLite file, a postgres:// URL, or false'],
  ['clientKeys:\n  - a\n  - { key: a }', 'c.yaml:3: clientKeys[1] repeats clientKeys[0]'],
  [
    'profiles: { web: {} }\nclientKeys: [{ key: a, profile: wbe }]',
    'c.yaml:2: clientKeys[0].profile names no profile; did you mean web?',
  ],
  ['clientKeys: [{ key: a, profile: toString }]', 'c.yaml:1: clientKeys[0].profile names no profile; there are none'],
  ['pinnedTools: none.json', 'cannot read none.json: no such file or directory'],
  ['- port: 1', 'c.yaml:1: the settings must be a mapping, such as "upstream: ollama"'],
  ['port: 1\n---\nport: 2', 'c.yaml:3: a second document begins here; the settings must be one'],
  ['port: 1\nport: 2', expect.stringMatching(/^c.yaml:2: not valid YAML/)],
])('%j stops the start', async (text, message) => {
  expect(await refusal(load(text))).toEqual(message);
});

test('JSON has lines too, and no repeated keys', async () => {
  const loadJson = (text: string) => refusal(load(text, {}, 'c.json'));
  expect(await loadJson('{\n"port": 1,\n"prot": 2\n}')).toBe('c.json:3: prot is not a setting; did you mean port?');
  expect(await loadJson('{"policy": {"deny": ["a"],\n"deny": []}}')).toBe('c.json:2: policy.deny is set twice');
});

test('a missing file is named', async () => {
  expect(await refusal(loadSettings({ config: 'none.yaml' }, {}))).toBe(
    'cannot read none.yaml: no such file or directory',
  );
});

test.each([
  'upstream: https://me:SECRET@example.com',
  'upstream: SECRET',
  'upstream: { url: openai, apiKey: "SECRET\\n" }',
  'upstream: { url: openai, apiKey:SECRET }',
  'upstream: { url: openai, apiKey: [SECRET] }',
  'upstream: https://example.com/v1/messages?key=SECRET',
  'clientKeys: SECRET',
  'clientKeys: [{ SECRET: web }]',
  'clientKeys: { SECRET: web }',
  'clientKeys: [SECRET, SECRET]',
  'clientKeys: [{ key: web, profile: SECRET }]',
  'store: mysql://me:SECRET@db/events',
  `port: \${KEY}`,
  `mode: \${KEY}`,
  'adminToken: "SECRET\nport: 1',
  'adminToken: SECRET: x',
])('the refusal of %j holds no secret', async (text) => {
  expect(await refusal(load(text, { KEY: 'SECRET' }))).not.toContain('SECRET');
});

const GATE = '{ require: [check], beforeTools: [run] }';

test.each([
  ['gates: [{ require: [check] }]', 'gates[0] guards nothing; set beforeTools or beforeAnswer'],
  ['gates: [{ require: [], beforeAnswer: true }]', 'gates[0].require must not be empty'],
  ['gates: [{ require: ["check_*"], beforeAnswer: true }]', "gates[0].require[0] must be a tool's exact name"],
  [
    'gates: [{ require: [check], beforeAnswer: true, sameArguments: [q] }]',
    'gates[0] has sameArguments, which needs beforeTools',
  ],
  [
    'gates: [{ require: [a], beforeTools: [a] }]',
    'gates[0] can never open: a would have to pass before it may be called',
  ],
  [
    `gates: [${GATE}, { require: [run], beforeTools: [b] }, { require: [b], beforeTools: ["ch*"] }]`,
    'gates[0] can never open: check would have to pass before it may be called',
  ],
  ['gates: [{ require: [a], beforeAnswer: true, passes: false }]', 'gates[0] can never open: passes is false'],
  [
    'gates: [{ require: [a], beforeAnswer: true, passes: { valid: true } }]',
    'gates[0] cannot use passes/valid: this is no JSON Schema keyword',
  ],
  ['gates: [{ require: [a], beforeAnswer: true, passes: { pattern: "(" } }]', 'gates[0] cannot use passes/pattern'],
  [`gates: [${GATE}]\npolicy: { allow: [run] }`, 'gates[0] can never open: the policy allows run but not check'],
  [
    `gates: [${GATE}]\nprofiles: { web: { policy: { deny: [check] } } }`,
    'gates[0] can never open in the profile web: the policy allows run but not check',
  ],
  [
    `gates: [${GATE}]\nskills: [{ name: sql, keywords: [sql], tools: [run] }]`,
    'gates[0] can never open: the skill sql allows run but not check',
  ],
  [
    'gates: [{ require: [a], beforeAnswer: true }]\npolicy: { deny: [a] }',
    'gates[0] would never apply: the policy denies a tool that it requires',
  ],
  ['profiles: { a: { gates: [{ require: [b] }] } }', 'profiles.a.gates[0] guards nothing'],
])('the gate in %j could never work', async (text, message) => {
  expect(await refusal(load(text))).toContain(`c.yaml:1: ${message}`);
});

test.each([
  `gates: [${GATE}]\npolicy: { maxRisk: read }`,
  'gates: [{ require: [login], beforeTools: ["*"] }]',
  `gates: [${GATE}, { require: [run], beforeTools: [report] }]`,
  'gates: [{ require: [a], beforeAnswer: true }]\nprofiles: { web: { policy: { deny: [a] } } }',
])('the gate in %j is sound', async (text) => {
  expect((await load(text)).gates?.length).toBeGreaterThan(0);
});
