import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadSettings } from '../../src/config/load.ts';
import { folderWith, load, refusal } from './support.ts';

const gate = (fields: string) => `gates: [{ require: [a], beforeAnswer: true, ${fields} }]`;

test.each([
  ['policy:\n  deny:\n    - Bash, drop_db', 'c.yaml:3: policy.deny[0] must be one name'],
  ['policy:\n  deny:\n    - Bash\n      drop_db', 'policy.deny[0] must be one name'],
  ['policy: { deny: [mcp_servers] }', 'policy.deny[0] names a field of the request; write mcp_toolset'],
  ['policy: { allow: ["Bash "] }', 'policy.allow[0] must be one name'],
  ['policy: { deny: ["Bash(rm:*)"] }', "policy.deny[0] must be a tool's name"],
  ['policy: { deny: ["drop_.*"] }', 'it is not a regular expression'],
  ['policy: { deny: ["Ba\\u200bsh"] }', "policy.deny[0] must be a tool's name"],
  ['policy: { maxRisk: read, risk: { "a, b": write } }', 'policy.risk.a, b must be one name'],
  [gate('beforeTools: ["b|c"]'), 'gates[0].beforeTools[0] must be one name'],
  ['profiles: { p: { gates: [{ require: ["a, b"], beforeAnswer: true }] } }', 'profiles.p.gates[0].require[0] must be'],
  ['profiles: { p: { models: ["qwen*, llama*"] } }', 'profiles.p.models[0] must be one name'],
  ['policy:\n  allow:\n  # - a', 'c.yaml:2: policy.allow has no value; write [] for none, or remove it'],
  ['skills: [{ name: s, keywords: [k], tools: }]', 'skills[0].tools has no value'],
  ['policy: { risk: { a: destructive } }', 'policy.risk denies nothing without maxRisk'],
  ['policy: { defaultRisk: destructive }', 'policy.defaultRisk denies nothing without maxRisk'],
  [
    'profiles: { p: { policy: { risk: { a: write } } }, q: { policy: { maxRisk: read } } }',
    'profiles.p.policy.risk denies',
  ],
  ['policy: { deny: [a] }\nprofiles: { p: { policy: { deny: [] } } }', 'profiles.p.policy.deny is empty, but'],
  [`${gate('')}\nprofiles: { p: { gates: [] } }`, 'profiles.p.gates is empty, but'],
  [
    gate('passes: { properties: { code: { cosnt: 0 } } }'),
    'passes/properties/code/cosnt: this is no JSON Schema keyword',
  ],
  [gate('passes: { properties: { code: 0 } }'), 'passes/properties/code: this must be a schema'],
])('%j stops the start', async (text, message) => {
  expect(await refusal(load(text))).toContain(message);
});

test.each([
  'policy: { deny: ["crm.*", "mcp__db__*", "库存", "fs/read", "*"] }',
  `policy:\n  allow: \${ALLOWED:-}`,
  'policy: { risk: { a: read } }\nprofiles: { p: { policy: { maxRisk: read } }, q: {} }',
  'profiles: { p: { policy: { deny: [] } } }',
])('%j starts', async (text) => {
  expect((await load(text)).port).toBe(8787);
});

const pin = (name: string, amount: string) => `name: ${name}\nparameters:\n  properties:\n    amount: ${amount}\n`;
const pinning = (amount: string) =>
  loadSettings(
    { upstream: 'ollama', pinnedTools: join(folderWith({ 'p.yaml': pin('refund', amount) }), 'p.yaml') },
    {},
  );

test.each([
  ['{ maximun: 200 }', 'maximun: this is no JSON Schema keyword; did you mean maximum?'],
  ['{ max_length: 3 }', 'max_length: this is no JSON Schema keyword; did you mean maxLength?'],
  ['{ lte: 200 }', 'lte: this is no JSON Schema keyword; remove it, or begin its name with x-'],
  ['{ maximum: "200" }', 'maximum: maximum must be a number, got "200"'],
  ['{ type: string, maximum: 200 }', 'maximum: maximum applies only to the type number'],
  ['{ items: { anyOf: [{ enmu: [1] }] } }', 'items/anyOf/0/enmu: this is no JSON Schema keyword'],
  ['{ format: emial }', 'format: this format is not checked; did you mean email?'],
  ['{ $ref: "#/$defs/none" }', '$ref: $ref "#/$defs/none" points to nothing'],
])('the pinned %s stops the start', async (amount, message) => {
  expect(await refusal(pinning(amount))).toContain(
    `p.yaml:4: the pinned tool refund cannot use /properties/amount/${message}`,
  );
});

test.each([
  '{ type: [integer, "null"], maximum: 200, format: int32, x-unit: EUR, examples: [{ any: 1 }] }',
  '{ type: string, format: password, title: T }',
  '{ type: string, format: path }',
])('the pinned %s is accepted', async (amount) => {
  expect((await pinning(amount)).pinnedTools).toHaveLength(1);
});

test("a profile's restrictions add to the top level's, each once", async () => {
  const folder = folderWith({
    'a.yaml': pin('a', '{}'),
    'b.yaml': pin('b', '{}'),
    'c.yaml': `upstream: ollama
policy: { deny: [x, y] }
pinnedTools: a.yaml
gates: [{ require: [a], beforeAnswer: true }]
profiles:
  p: { policy: { deny: [y, z] }, pinnedTools: b.yaml, gates: [{ require: [b], beforeAnswer: true }] }`,
  });
  expect((await loadSettings({ config: join(folder, 'c.yaml') }, {})).profiles.p).toMatchObject({
    policy: { deny: ['y', 'z', 'x'] },
    pinnedTools: [{ name: 'b' }, { name: 'a' }],
    gates: [{ require: ['b'] }, { require: ['a'] }],
  });
});
