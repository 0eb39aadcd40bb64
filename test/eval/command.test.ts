import type { ChildProcess } from 'node:child_process';
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { Summary } from '../../src/tooling/eval/summary.ts';
import { folderWith } from '../definitions/support.ts';
import { BAD, GOOD, TOOLS } from '../support/clients.ts';
import { type Handler, json, startUpstream } from '../support/upstream.ts';
import { type Said, TOKENS } from '../support/wire/dialect.ts';
import { modelThat, runEval } from './support.ts';

const BOOKING = { tool: 'book_room', arguments: { room: 'attic', guests: 2 } };
const booking = (guests: unknown): Said => ({ calls: [{ name: 'book_room', arguments: { room: 'attic', guests } }] });

/** What the scripted model says to each question at first, and once it has had feedback. */
const HABITS: Record<string, [first: Said, told: Said]> = {
  right: [booking(2), booking(2)],
  wrong: [booking(3), booking(3)],
  quoted: [booking('2'), booking(2)],
  listens: [booking('two'), booking(2)],
  stubborn: [booking('two'), booking('two')],
  quits: [booking('two'), { text: 'I cannot.' }],
  'none-invents': [{ calls: [{ name: 'weather', arguments: {} }] }, { text: 'No tool fits.' }],
  'none-empty': [{ text: '' }, { text: '' }],
};
/** Under a grammar it writes the call that it would make after feedback or, if that is none, a wrong one. */
const habitual = modelThat((question, { messages, response_format: format }) => {
  const [first, told] = HABITS[question] as [Said, Said];
  if (format) return { text: JSON.stringify((told.calls ?? booking(3).calls)?.[0]) };
  return messages.length > 1 ? told : first;
});

const suite = (...ids: string[]) => ({
  tools: TOOLS,
  cases: ids.map((id) => ({
    id,
    messages: `${id}: the attic for 2 or 3`,
    expect: id.startsWith('none') ? 'none' : BOOKING,
  })),
});

async function setUp(model: Handler | Said, cases: unknown, files = {}) {
  const upstream = await startUpstream(model);
  const folder = folderWith({ 'cases.json': cases, ...files });
  const args = ['cases.json', '--upstream', upstream.url, '--model', 'm'];
  const run = (...more: string[]) => runEval(folder, [...args, ...more]);
  const summary = async (...more: string[]): Promise<Summary> =>
    JSON.parse((await run('--json', ...more)).stdout).models[0];
  const asked = (question: string) =>
    upstream.requests.filter(({ body }) => body.messages[0].content.startsWith(`${question}:`));
  return { upstream, folder, args, run, summary, asked };
}

test('the arms share each first attempt, and are graded on what the client gets', async () => {
  const { summary, asked } = await setUp(habitual, suite(...Object.keys(HABITS)));
  const { arms, best, feedbackAgainstAskingAgain } = await summary();
  const counts = arms.map((arm) => [
    arm.arm,
    ...[arm.valid, arm.correct, arm.rightCalls, arm.wrongCalls, arm.missedCalls, arm.unwantedCalls].map(
      (share) => share?.count,
    ),
  ]);
  expect(counts).toEqual([
    ['none', 3, 1, 1, 5, 0, 1],
    ['repair', 4, 2, 2, 1, 0, 0],
    ['again', 3, 1, 1, 1, 0, 0],
    ['feedback', 7, 4, 3, 1, 1, 0],
    ['both', 7, 4, 3, 1, 1, 0],
    ['regenerate', 7, 3, 3, 2, 0, 2],
    ['defaults', 7, 3, 3, 2, 0, 2],
  ]);
  expect(best).toEqual({ arm: 'both', flags: '--repair --recovery feedback' });
  expect(arms[3]).toMatchObject({ extraRequests: 8, extraTokens: 8 * (TOKENS.input + TOKENS.output) });
  expect(feedbackAgainstAskingAgain.valid).toEqual({ onlyFeedback: 4, onlyAskingAgain: 0, p: expect.closeTo(0.125) });
  expect(asked('right')).toHaveLength(1);
  // The first attempt and the same twice more, one with feedback for two arms, and two samples for two others.
  expect(asked('listens').map(({ body }) => body.messages.length)).toEqual([1, 1, 1, 3, 1, 1]);
});

test("the user's own settings and fallback get arms, and the output ends with the best", async () => {
  const model = modelThat((_, request) => booking(request.model === 'larger' ? 2 : 'two'));
  const config = { recovery: ['feedback', 'fallback'], fallback: 'larger' };
  const { run } = await setUp(model, suite('a'), { 'config.json': config });
  const { stdout, code } = await run('-c', 'config.json', '--fail-under', '100');
  expect(code).toBe(0);
  expect(stdout).toMatch(/^your settings +100%/m);
  expect(stdout).toMatch(/Best on this model: fallback \(--no-repair --recovery fallback\), with 1 of 1 correct.*\n$/);
});

test('arms share a retry whose history holds generated ids', async () => {
  const message = { role: 'assistant', tool_calls: [{ function: BAD }] };
  const model = modelThat((_, { messages }) =>
    messages.length > 1 ? booking(2) : json({ choices: [{ message, finish_reason: 'tool_calls' }] }),
  );
  const { run, upstream } = await setUp(model, suite('a'));
  await run('--retries', '1');
  expect(upstream.requests.filter(({ body }) => body.messages.length > 1)).toHaveLength(1);
});

test("a seeded first attempt is not asked for, and the retry shows it with the proxy's feedback", async () => {
  const first = { calls: [{ tool: BAD.name, arguments: BAD.arguments }] };
  const { summary, upstream } = await setUp({ calls: [GOOD] }, { tools: TOOLS, messages: 'a', expect: BOOKING, first });
  const { rows } = await summary();
  expect(rows).toMatchObject([
    { seeded: true, arms: { none: { valid: false }, feedback: { correct: true, attempts: 2 } } },
  ]);
  expect(upstream.requests).toHaveLength(3);
  expect(upstream.requests[1]?.body.messages[2].content).toContain('/guests must be an integer');
});

test("the error of a server's own parser is an invalid reply, not a failure", async () => {
  const refusal = json({ error: { code: 'tool_use_failed', message: 'Failed to call a function.' } }, 400);
  const { summary } = await setUp(
    modelThat((_, { messages }) => (messages.length > 1 ? booking(2) : refusal)),
    suite('a'),
  );
  const { rows } = await summary();
  expect(rows[0]?.arms).toMatchObject({
    none: { valid: false, faults: [{ code: 'unparsed_call' }] },
    feedback: { correct: true },
  });
});

test('settings, profiles and request fields apply, and models stand side by side', async () => {
  const other = await startUpstream(booking(2));
  const config = {
    upstream: { apiKey: 'sk-main' },
    profiles: { big: { models: ['big'], upstream: { url: other.url } } },
  };
  const cases = { ...suite('a'), request: { temperature: 1, stream: true } };
  const { run, upstream } = await setUp(booking(3), cases, { 'config.json': config });
  const { stdout } = await run('--model', 'big', '-c', 'config.json', '--request', '{"temperature":0,"max_tokens":99}');
  expect(stdout).toMatch(/^m\n.*\nno proxy +100% \(21–100%\) +0% \(0–79%\)/m);
  expect(stdout).toMatch(/^big\n.*\nno proxy +100% \(21–100%\) +100% /m);
  expect(upstream.requests).toMatchObject([
    { headers: { authorization: 'Bearer sk-main' }, body: { temperature: 1, max_tokens: 99 } },
  ]);
  expect(upstream.requests[0]?.body.stream).toBeUndefined();
  expect(other.requests[0]?.headers.authorization).toBeUndefined();
});

test('--fail-under judges the correct share of the arm that the settings would run', async () => {
  const { run } = await setUp(habitual, suite('right', 'quoted'));
  expect((await run('--no-repair', '--retries', '0', '--fail-under', '50')).code).toBe(0);
  expect(await run('--no-repair', '--retries', '0', '--fail-under', '51')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('1 of 2'),
  });
  expect((await run('--retries', '0', '--fail-under', '100')).code).toBe(0);
  expect((await run('--fail-under', '101')).code).toBe(2);
});

test('no more cases are in progress than --concurrency allows', async () => {
  let open = 0;
  let most = 0;
  const slow: Handler = async (...args) => {
    most = Math.max(most, ++open);
    await sleep(50);
    open--;
    modelThat(() => booking(2))(...args);
  };
  const { run } = await setUp(slow, suite(...'abcdefgh'));
  expect((await run('--concurrency', '2')).code).toBe(0);
  expect(most).toBe(2);
});

test('a killed run goes on where it was, and a finished one starts afresh', async () => {
  let child: ChildProcess | undefined;
  const model = modelThat((question) => (question === 'c' && child?.kill('SIGKILL') ? () => {} : booking(2)));
  const { folder, args, run, asked } = await setUp(model, suite('a', 'b', 'c'));
  await runEval(folder, [...args, '--concurrency', '1'], (started) => (child = started));
  child = undefined;
  const journals = join(folder, 'callsieve', 'eval');
  appendFileSync(join(journals, `${readdirSync(journals)[0]}`), '\n{"responses":{"cut');

  expect(await run()).toMatchObject({ code: 0, stderr: expect.stringContaining('Going on from 2 responses') });
  expect([asked('a').length, asked('c').length]).toEqual([1, 2]);
  await run();
  expect(asked('a')).toHaveLength(2);
});

test('--journal replays a finished run, but not for a changed request, and leaves other files alone', async () => {
  const { summary, run, upstream } = await setUp(habitual, suite('listens'));
  expect(await summary('--journal', 'kept')).toEqual(await summary('--journal', 'kept'));
  expect(upstream.requests).toHaveLength(6);
  await run('--journal', 'kept', '--request', '{"seed":1}');
  expect(upstream.requests).toHaveLength(12);
  expect(await run('--journal', 'cases.json')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not a journal'),
  });
});

test('a case that the server fails on is left out of every arm and tried again by the next run', async () => {
  let isBroken = true;
  const model = modelThat((_, { messages }) =>
    isBroken && messages.length > 1 ? json({ error: { message: 'out of memory' } }, 500) : habitual,
  );
  const { run, asked } = await setUp(model, suite('right', 'listens'));
  const { code, stdout } = await run();
  expect(code).toBe(2);
  expect(stdout).toContain('0 of 1 first attempt invalid');
  expect(stdout).toContain('listens: out of memory (HTTP 500)');
  isBroken = false;
  expect((await run()).code).toBe(0);
  expect(asked('right')).toHaveLength(1);
});

test('a busy server is waited for, and a wrong model stops the run', async () => {
  const { run, upstream } = await setUp(booking(2), suite('a', 'b', 'c'));
  upstream.script(json({}, 429, { 'retry-after': '0' }), booking(2));
  expect((await run()).code).toBe(0);
  upstream.script(json({ error: { message: 'no such model' } }, 404));
  expect(await run('--concurrency', '1')).toMatchObject({
    code: 2,
    stderr: 'callsieve: cannot ask m: no such model (HTTP 404)\n',
  });
  expect(upstream.requests).toHaveLength(1);
});

test("a model's text stays text in the report and the terminal", async () => {
  const { run, folder } = await setUp({ text: '<script>alert(1)</script>' }, suite('<b>case'));
  const { stdout } = await run('--model', '"><i>\u001b[2J', '--html', 'report.html');
  const page = readFileSync(join(folder, 'report.html'), 'utf8');
  expect(page).toContain('&lt;script&gt;alert(1)');
  expect(page).toMatch(/question.*the attic for 2 or 3.*expected.*book_room/s);
  expect(page).not.toMatch(/<(script|b|i)>/);
  expect(page.match(/<svg/g)).toHaveLength(2);
  expect(stdout).not.toContain('\u001b');
});

test('with no cases given, it runs the built-in ones', async () => {
  const { url } = await startUpstream({ text: 'No.' });
  const { stdout } = await runEval(folderWith({}), ['-u', url, '-m', 'm']);
  expect(stdout).toMatch(/no proxy +100% \(94–100%\) +25% \(16–37%\) +0 of 45 +0 of 45 +45 of 45 +0 of 15/);
});

test('a file of cases after --model is not taken for a model', async () => {
  const { run, upstream } = await setUp(booking(2), suite('a'));
  expect(await run('more.yaml')).toMatchObject({ code: 2, stderr: expect.stringContaining('before --model') });
  expect(upstream.requests).toEqual([]);
});
