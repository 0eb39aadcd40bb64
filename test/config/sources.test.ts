import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { describe, expect, test } from 'vitest';
import { SERVE_FLAGS } from '../../src/cli/setting-flags.ts';
import { loadSettings, loadStoreSettings } from '../../src/config/load.ts';
import { resolveSettings } from '../../src/config/resolve.ts';
import type { Env } from '../../src/config/variables.ts';
import { folderWith, load, refusal } from './support.ts';

function fromArguments(line: string, env: Env = {}) {
  const command = SERVE_FLAGS.reduce((serve, flag) => serve.addOption(flag), new Command());
  return loadSettings(command.parse(line.split(' ').filter(Boolean), { from: 'user' }).opts(), env);
}

const fromVariables = (env: Env) => loadSettings({}, { CALLSIEVE_UPSTREAM: 'ollama', ...env });

test('an upstream is all that is needed', async () => {
  expect(await fromArguments('--upstream ollama', { XDG_STATE_HOME: resolve('/state') })).toEqual({
    upstream: { url: 'http://127.0.0.1:11434/v1', timeoutMs: 600_000 },
    host: '127.0.0.1',
    port: 8787,
    mode: 'enforce',
    retries: 2,
    recovery: ['regenerate', 'feedback'],
    nudge: false,
    fitSchemas: 'refused',
    onExhausted: 'auto',
    repair: true,
    skipRepairs: [],
    unknownArguments: 'schema',
    formats: 'lenient',
    ignore: [],
    usage: 'last',
    capture: 'calls',
    profiles: {},
    clientKeys: [],
    allowedOrigins: [],
    allowedHosts: [],
    logLevel: 'info',
    store: resolve('/state/callsieve/events.db'),
    retention: { days: 30, megabytes: 512 },
    maxInFlightMegabytes: 512,
    drainMs: 25_000,
  });
});

test('a flag beats a variable, which beats the file, key by key', async () => {
  const file = 'upstream: { url: openai, apiKey: k, timeoutMs: 1 }\nport: 1\nretries: 1\nusage: sum\nrepair: true';
  const CALLSIEVE_CONFIG = join(folderWith({ 'c.yaml': file }), 'c.yaml');
  const env = { CALLSIEVE_CONFIG, CALLSIEVE_PORT: '2', CALLSIEVE_RETRIES: '5', CALLSIEVE_UPSTREAM_TIMEOUT_MS: '2' };
  expect(await fromArguments('--upstream vllm --port 3', env)).toMatchObject({
    upstream: { url: 'http://127.0.0.1:8000/v1', apiKey: 'k', timeoutMs: 2 },
    port: 3,
    retries: 5,
    usage: 'sum',
    repair: true,
  });
  expect(await fromArguments('--no-repair --retries 0 --store false --mode observe', env)).toMatchObject({
    repair: false,
    retries: 0,
    store: false,
    mode: 'observe',
  });
});

test('a wrong flag or variable is named', async () => {
  expect(await refusal(fromArguments('-u ollama --port 80a --mode watch'))).toBe(
    '--port: port must be a whole number\n--mode: mode must be one of enforce, observe',
  );
  expect(await refusal(fromVariables({ CALLSIEVE_RETENTION_DAYS: '0' }))).toBe(
    'CALLSIEVE_RETENTION_DAYS: retention.days must be above 0',
  );
});

describe('variables', () => {
  test('are read as the type of their setting', async () => {
    const settings = await fromVariables({
      CALLSIEVE_UPSTREAM_API_KEY: '12345\n',
      CALLSIEVE_ADMIN_TOKEN: 'true',
      CALLSIEVE_REPAIR: '1',
      CALLSIEVE_CLIENT_KEYS: 'one, two,',
      CALLSIEVE_POLICY_DENY: 'shell,fs_*',
      CALLSIEVE_POLICY_RISK: '{"a": "read"}',
      CALLSIEVE_POLICY_MAX_RISK: 'read',
      CALLSIEVE_RECOVERY: 'resample,feedback',
      CALLSIEVE_IGNORE: '[{"tool": "a"}]',
      CALLSIEVE_RETENTION_DAYS: '0.5',
    });
    expect(settings).toMatchObject({
      upstream: { apiKey: '12345' },
      adminToken: 'true',
      repair: true,
      clientKeys: [{ key: 'one' }, { key: 'two' }],
      policy: { deny: ['shell', 'fs_*'], risk: { a: 'read' } },
      recovery: ['resample', 'feedback'],
      ignore: [{ tool: 'a' }],
      retention: { days: 0.5, megabytes: 512 },
    });
  });

  test('count as unset when empty, as Compose passes them', async () => {
    const env = { CALLSIEVE_CONFIG: '', CALLSIEVE_PORT: '', CALLSIEVE_ADMIN_TOKEN: ' ', CALLSIEVE_CLIENT_KEYS: '' };
    expect(await fromVariables(env)).toEqual(await fromVariables({}));
  });

  test('that Kubernetes or a script sets are not taken for settings', async () => {
    const env = {
      CALLSIEVE_PORT: 'tcp://10.0.0.7:8787',
      CALLSIEVE_PORT_8787_TCP: 'tcp://10.0.0.7:8787',
      CALLSIEVE_SERVICE_HOST: '10.0.0.7',
      CALLSIEVE_SERVICE_PORT: '80',
      CALLSIEVE_STORE_PORT: 'tcp://10.0.0.8:5432',
      CALLSIEVE_MODEL: 'qwen3',
      CALLSIEVE_URL: 'http://callsieve',
    };
    expect(await fromVariables(env)).toEqual(await fromVariables({}));
  });

  test('that are misspelt stop the start, unless the file uses them', async () => {
    const env = { CALLSIEVE_CLIENT_KEY: 'k' };
    expect(await refusal(fromVariables(env))).toBe(
      'the variable CALLSIEVE_CLIENT_KEY is not a setting; did you mean CALLSIEVE_CLIENT_KEYS?',
    );
    expect((await load(`clientKeys: ["\${CALLSIEVE_CLIENT_KEY}"]`, env)).clientKeys).toEqual([{ key: 'k' }]);
  });
});

describe('variables in the file', () => {
  test('give text, numbers, booleans and lists', async () => {
    const file = `upstream: http://\${HOST}:\${N}\nretries: \${N}\nrepair: \${ON}\nadminToken: \${N}\nclientKeys: \${KEYS}\nprofiles: { a: { maxSteps: "\${N}" } }`;
    expect(await load(file, { HOST: 'gpu', N: '7', ON: 'true', KEYS: 'a,b' })).toMatchObject({
      upstream: { url: 'http://gpu:7/v1' },
      retries: 7,
      repair: true,
      adminToken: '7',
      clientKeys: [{ key: 'a' }, { key: 'b' }],
      profiles: { a: { maxSteps: 7 } },
    });
  });

  test('are never read as YAML, nor expanded again', async () => {
    const TOKEN = `a: b # [c] \${OTHER} $& "d`;
    expect((await load(`# \${IN_A_COMMENT}\nadminToken: \${TOKEN}`, { TOKEN })).adminToken).toBe(TOKEN);
  });

  test('may have a fallback, or be escaped', async () => {
    const settings = await load(`port: \${PORT:-9}\nadminToken: \${NONE:-}\nallowedHosts: ["$\${KEPT}"]`);
    expect([settings.port, settings.adminToken, settings.allowedHosts]).toEqual([9, undefined, [`\${KEPT}`]]);
  });

  test.each([{}, { KEY: '' }])('must be set: %j', async (env) => {
    expect(await refusal(load(`port: 1\nclientKeys:\n  - key: \${KEY}`, env))).toBe(
      'c.yaml:3: clientKeys[0].key uses the variable KEY, which is unset or empty',
    );
  });
});

describe('the file', () => {
  const CLEAN =
    'upstream: vllm\nskills:\n  - name: stock\n    keywords: [库存]\n    instructions: |\n      One.\n      Two.\n';

  test.each([
    ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['blank lines and markers', `\n\n---\n${CLEAN}\n...\n`],
    ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
    ['keys with nothing under them', `${CLEAN}policy:\n  # deny: [a]\nport:\n`],
    ['a $schema', `$schema: config.schema.json\n${CLEAN}`],
  ])('reads the same with %s', async (_, content) => {
    const config = join(folderWith({ 'c.yaml': content }), 'c.yaml');
    expect(await loadSettings({ config }, {})).toEqual(await load(CLEAN));
  });

  test.each(['', '# nothing yet\n', '{}'])('may be empty: %j', async (text) => {
    expect((await load(text)).retries).toBe(2);
  });

  test("has paths relative to itself, and a flag's are relative to the working directory", async () => {
    const folder = folderWith({
      'etc/c.yaml': 'upstream: vllm\nstore: ../e.db\nprofiles: { a: { pinnedTools: tools } }',
      'etc/tools/t.json': '{"name": "t", "input_schema": {"type": "object"}}',
    });
    const config = join(folder, 'etc/c.yaml');
    const { store, profiles } = await loadSettings({ config }, {});
    expect(store).toBe(join(folder, 'e.db'));
    expect(profiles.a?.pinnedTools).toEqual([{ kind: 'function', name: 't', schema: { type: 'object' } }]);
    expect((await loadSettings({ config, store: 'f.db' }, {})).store).toBe(resolve('f.db'));
  });
});

describe('the store', () => {
  test.each([
    ['off', false],
    ['~/e.db', join(homedir(), 'e.db')],
    ['postgresql://u:p@db/events', 'postgres://u:p@db/events'],
  ])('CALLSIEVE_STORE=%s', async (CALLSIEVE_STORE, store) => {
    expect((await loadStoreSettings({}, { CALLSIEVE_STORE })).store).toBe(store);
  });

  test('ignores a relative XDG_STATE_HOME', async () => {
    expect((await loadStoreSettings({}, { XDG_STATE_HOME: 'state' })).store).toContain(homedir());
  });

  test("can be found without an upstream or the file's secrets", async () => {
    const folder = folderWith({ 'c.yaml': `adminToken: \${UNSET}\nstore: e.db\nretention: { days: 1 }` });
    expect(await loadStoreSettings({ config: join(folder, 'c.yaml') }, { CALLSIEVE_PORT: 'x' })).toEqual({
      store: join(folder, 'e.db'),
      retention: { days: 1, megabytes: 512 },
    });
  });
});

test('settings in code are validated too, left unchanged, and not expanded', async () => {
  const input = { upstream: 'vllm', adminToken: `\${HOME}`, retries: undefined };
  expect(await resolveSettings(Object.freeze(input))).toMatchObject({ adminToken: `\${HOME}`, retries: 2 });
  expect(await refusal(resolveSettings({ ...input, port: -1 }))).toBe('settings: port must be at least 0');
});
