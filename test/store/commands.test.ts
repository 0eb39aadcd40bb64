import { spawn, spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import sql from 'sql-template-tag';
import { expect, onTestFinished, test } from 'vitest';
import { BIN } from '../support/proxy.ts';
import { callsieve, ENV, reading } from './commands.ts';
import { ago, attempt, faulty, invented, passed, rejected, retried, retry, STOCK_SCHEMA } from './events.ts';
import { describeBoth, holding, newFile } from './stores.ts';

describeBoth((newLocation) => {
  test('logs lists the latest matches, oldest first', async () => {
    const events = [
      retried({ requestId: 'a', ...ago(7_200_000) }),
      rejected({ requestId: 'b', label: 'web' }),
      retried({ requestId: 'c' }, invented('search')),
    ];
    const run = await reading(events, await newLocation());
    const [latest, recent, older, labelled, none] = await Promise.all([
      run('logs --json -n 2'),
      run('logs --json --tool stock_check --since 1h'),
      run('logs --json --outcome retried --fault wrong_type --model small --until 30m'),
      run('logs --label web'),
      run('logs --model other'),
    ]);
    const ids = [latest, recent, older].map(({ json }) => json().map(({ requestId }) => requestId));
    expect(ids).toEqual([['b', 'c'], ['b'], ['a']]);
    expect(labelled.stdout).toMatch(
      /rejected {2}2 attempts {2}b {2}small {2}\[web\]\n {2}wrong_type {2}stock_check: \/count must be/,
    );
    expect(none).toMatchObject({
      status: 0,
      stdout: '',
      stderr: expect.stringContaining('No stored'),
    });
  });

  test('logs --follow prints each new match once, however many come', async () => {
    const location = await newLocation();
    await holding(location, [retried({ requestId: 'before' })]);
    const child = spawn(process.execPath, [BIN, 'logs', '-f', '--json', '--model', 'small', '--store', location], {
      env: ENV,
    });
    onTestFinished(() => void child.kill());
    let output = '';
    child.stdout.on('data', (chunk) => (output += chunk));
    const printed = () =>
      expect.poll(() => [...output.matchAll(/"requestId":"(\w+)"/g)].map(([, id]) => id), { timeout: 20_000 });
    await printed().toEqual(['before']);
    const ids = Array.from({ length: 1200 }, (_, index) => `r${index}`);
    await holding(location, [retried({ model: 'large' }), ...ids.map((requestId) => retried({ requestId }))]);
    await printed().toEqual(['before', ...ids]);
  });
});

test('logs show marks the bad value in place, and tells the rest of the story', async () => {
  const second = retry({ calls: [{ name: 'stock_check', declared: true, arguments: '{"库存":1,"count":42}' }] });
  const attempts = [faulty({ arguments: '{"库存":1,"count":"42"}' }), second];
  const run = await reading([retried({ requestId: 'abcdef', attempts })]);
  expect((await run('logs show abc')).stdout.split('\n').slice(3)).toEqual([
    'Attempt 1  invalid  40ms  120 tokens',
    '  stock_check',
    '    {',
    '      "库存": 1,',
    '      "count": "42"',
    '               ^^^^ wrong_type',
    '    }',
    '  wrong_type  /count must be an integer, got the string "42"',
    '    schema at #/properties/count',
    '    {',
    '      "type": "integer",  ← refused by this',
    '      "minimum": 1',
    '    }',
    '  Feedback',
    '    Not run: /count must be an integer, got the string "42"',
    '',
    'Attempt 2  by feedback  valid  delivered  40ms  120 tokens',
    '  stock_check',
    '    {',
    '      "库存": 1,',
    '      "count": 42  ← fixed',
    '    }',
    '',
    'The client got attempt 2, which was valid.',
    '',
  ]);
});

test('stats names the worst problem with its rate, sample, interval and remedy', async () => {
  const answer = { attempts: [attempt({ calls: [] })] };
  const run = await reading([
    ...Array.from({ length: 9 }, () => retried()),
    rejected(),
    ...Array.from({ length: 30 }, () => passed()),
    ...Array.from({ length: 10 }, () => passed(answer)),
  ]);
  const { stdout } = await run('stats');
  expect(stdout).toContain('small  stock_check /count  wrong_type\n  /count must be an integer, got the string "42"');
  expect(stdout).toContain('25% of replies (10 of 40); a retry fixes 90% (9 of 10)');
  expect(stdout).toMatch(/^small +50 +10 +20% +11–33% +90% +1,200 +400ms +20%$/m);
  expect((await run('stats --by tool --json')).json()).toMatchObject([
    { tools: [{ name: 'stock_check', faultRate: { count: 10, of: 40, rate: 0.25 }, recoveryRate: { rate: 0.9 } }] },
  ]);
});

test('logs export gives a line for each rejected attempt that can be judged again', async () => {
  const run = await reading([
    rejected({ requestId: 'a' }),
    retried({ requestId: 'b' }, invented('search')),
    retried({}, faulty({ arguments: undefined })),
  ]);
  const text = '{"sku":"A-1","count":"42"}';
  const stock = {
    model: 'small',
    tools: [{ name: 'stock_check', parameters: STOCK_SCHEMA }],
    calls: [{ name: 'stock_check', arguments: text }],
  };
  const { json, stdout, stderr } = await run('logs export');
  expect(json()).toEqual([
    { id: 'a#1', ...stock },
    { id: 'a#2', ...stock },
    { id: 'b#1', model: 'small', tools: [], calls: [{ name: 'search', arguments: text }] },
  ]);
  const checked = spawnSync(process.execPath, [BIN, 'check', '-'], { input: stdout, encoding: 'utf8', env: ENV });
  expect(checked.stdout.match(/wrong_type|unknown_tool/g)).toEqual(['wrong_type', 'wrong_type', 'unknown_tool']);
  expect(stderr).toContain('Left out 1 rejected attempt');
  expect((await run('logs export --outcome retried')).json()).toHaveLength(1);
  expect((await run('logs show a#2 --json')).json()).toMatchObject([{ requestId: 'a' }]);
});

test('no command lets stored text drive the terminal', async () => {
  const text = 'x\u001b[2J\u009b31m\r\u202e\u0007';
  const call = {
    name: text,
    arguments: `{"${text}`,
    schema: { properties: { count: { title: text, type: 'integer' } } },
  };
  const first = { ...faulty(call, { code: 'malformed_arguments', path: `/${text}`, message: text }), text };
  const run = await reading([retried({ requestId: 'one', model: text, label: text, profile: text }, first)]);
  const commands = ['logs', 'logs show one', 'stats'].flatMap((args) => [args, `${args} --json`]);
  await Promise.all(
    [...commands, 'logs export'].map(async (args) => {
      const { stdout } = await run(args);
      expect(stdout, args).toContain('\\u001b[2J\\u009b31m');
      expect(stdout.replaceAll('\n', ''), args).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    }),
  );
});

test('the store is found as the proxy finds it', async () => {
  const folder = dirname(newFile());
  await holding(join(folder, 'callsieve', 'events.db'), [retried({ requestId: 'usual' })]);
  await holding(join(folder, 'named.db'), [retried({ requestId: 'named' })]);
  writeFileSync(join(folder, 'settings.yaml'), 'store: named.db');
  const outputs = {
    logs: 'usual',
    [`logs --config ${folder}/settings.yaml`]: 'named',
    [`logs show named --store ${folder}/named.db`]: 'Attempt 1',
    [`logs --store ${folder}/named.db show named`]: 'Attempt 1',
  };
  const runs = await Promise.all(Object.keys(outputs).map((args) => callsieve(args, { XDG_STATE_HOME: folder })));
  expect(runs).toMatchObject(Object.values(outputs).map((text) => ({ stdout: expect.stringContaining(text) })));
});

test('each mistake ends with status 2 and its cause, and creates nothing', async () => {
  const [path, missing, newer] = [newFile(), newFile(), newFile()];
  await holding(path, [retried({ requestId: 'ab' }), retried({ requestId: 'ac' })]);
  await (await holding(newer)).write(({ run }) => run(sql`update callsieve_store set version = 99`));
  const causes = {
    [`logs --store ${missing}`]: `there is no store at ${missing}`,
    [`stats --store ${newer}`]: 'it has format version 99',
    [`stats --store ${BIN}`]: 'not a database',
    'stats --store false': '`store` is false',
    'logs show a': 'more than one id begins with "a": ab, ac',
    'logs show z': 'no request "z" is stored',
    'logs --fault wrongtype': 'fault must be one of',
    'logs -n many': 'limit must be a whole number',
    'stats --since soon': 'since must be a time ago',
  };
  const runs = await Promise.all(Object.keys(causes).map((args) => callsieve(args, { CALLSIEVE_STORE: path })));
  expect(runs).toMatchObject(
    Object.values(causes).map((cause) => ({ status: 2, stderr: expect.stringContaining(cause) })),
  );
  expect(existsSync(missing)).toBe(false);
});
