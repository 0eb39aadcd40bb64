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
    const ids = (flags: string) =>
      run(`logs --json ${flags}`)
        .json()
        .map(({ requestId }) => requestId);
    expect(ids('-n 2')).toEqual(['b', 'c']);
    expect(ids('--tool stock_check --since 1h')).toEqual(['b']);
    expect(ids('--outcome retried --fault wrong_type --model small --until 30m')).toEqual(['a']);
    expect(run('logs --label web').stdout).toMatch(
      /rejected {2}2 attempts {2}b {2}small {2}\[web\]\n {2}wrong_type {2}stock_check: \/count must be/,
    );
    expect(run('logs --model other')).toMatchObject({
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
  expect(run('logs show abc').stdout.split('\n').slice(3)).toEqual([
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
  const { stdout } = run('stats');
  expect(stdout).toContain('small  stock_check /count  wrong_type\n  /count must be an integer, got the string "42"');
  expect(stdout).toContain('25% of replies (10 of 40); a retry fixes 90% (9 of 10)');
  expect(stdout).toMatch(/^small +50 +10 +20% +11–33% +90% +1,200 +400ms +20%$/m);
  expect(run('stats --by tool --json').json()).toMatchObject([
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
  const { json, stdout, stderr } = run('logs export');
  expect(json()).toEqual([
    { id: 'a#1', ...stock },
    { id: 'a#2', ...stock },
    { id: 'b#1', model: 'small', tools: [], calls: [{ name: 'search', arguments: text }] },
  ]);
  const checked = spawnSync(process.execPath, [BIN, 'check', '-'], { input: stdout, encoding: 'utf8', env: ENV });
  expect(checked.stdout.match(/wrong_type|unknown_tool/g)).toEqual(['wrong_type', 'wrong_type', 'unknown_tool']);
  expect(stderr).toContain('Left out 1 rejected attempt');
  expect(run('logs export --outcome retried').json()).toHaveLength(1);
  expect(run('logs show a#2 --json').json()).toMatchObject([{ requestId: 'a' }]);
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
  for (const args of [
    'logs',
    'logs --json',
    'logs show one',
    'logs show one --json',
    'logs export',
    'stats',
    'stats --json',
  ]) {
    const { stdout } = run(args);
    expect(stdout, args).toContain('\\u001b[2J\\u009b31m');
    expect(stdout.replaceAll('\n', ''), args).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  }
});

test('the store is found as the proxy finds it', async () => {
  const folder = dirname(newFile());
  await holding(join(folder, 'callsieve', 'events.db'), [retried({ requestId: 'usual' })]);
  await holding(join(folder, 'named.db'), [retried({ requestId: 'named' })]);
  writeFileSync(join(folder, 'settings.yaml'), 'store: named.db');
  const output = (args: string) => callsieve(args, { XDG_STATE_HOME: folder }).stdout;
  expect(output('logs')).toContain('usual');
  expect(output(`logs --config ${folder}/settings.yaml`)).toContain('named');
  expect(output(`logs show named --store ${folder}/named.db`)).toContain('Attempt 1');
  expect(output(`logs --store ${folder}/named.db show named`)).toContain('Attempt 1');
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
  for (const [args, cause] of Object.entries(causes))
    expect(callsieve(args, { CALLSIEVE_STORE: path })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  expect(existsSync(missing)).toBe(false);
});
