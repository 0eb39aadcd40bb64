import { describe, expect, test } from 'vitest';
import { savedCallsIn } from '../../src/tooling/check/saved-calls.ts';
import { readJsonRecords } from '../../src/util/files/json-records.ts';
import { startProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';
import { callsieve, fileWith } from './support.ts';

const TEXT = '{"n":12345678901234567890,"n":1.50}';
const QUOTED = JSON.stringify(TEXT);
const CHAT_CALL = `{"id":"1","type":"function","function":{"name":"a","arguments":${QUOTED}}}`;
const CHAT_MESSAGE = `{"role":"assistant","content":null,"tool_calls":[${CHAT_CALL}]}`;
const ITEM = `{"type":"function_call","call_id":"1","name":"a","arguments":${QUOTED}}`;
const BLOCK = `{"type":"tool_use","id":"1","name":"a","input":${TEXT}}`;

const callsIn = (text: string) => readJsonRecords('calls.json', text).flatMap(savedCallsIn);

describe('saved calls', () => {
  test.each([
    ['a call with text', `{"name":"a","arguments":${QUOTED}}`],
    ['a call with an object', `[{"name":"a","arguments":${TEXT}}]`],
    ["LangChain's call", `{"type":"tool_call","name":"a","args":${TEXT}}`],
    ['a Chat call', CHAT_CALL],
    ['a Chat message', CHAT_MESSAGE],
    ['a legacy message', `{"role":"assistant","function_call":{"name":"a","arguments":${QUOTED}}}`],
    ['a Chat reply', `{"choices":[{"message":${CHAT_MESSAGE},"finish_reason":"tool_calls"}]}`],
    ['a batch result', `{"response":{"body":{"choices":[{"message":${CHAT_MESSAGE}}]}}}`],
    ["Ollama's reply", `{"message":{"role":"assistant","tool_calls":[{"function":{"name":"a","arguments":${TEXT}}}]}}`],
    ['a history', `{"messages":[{"role":"user","content":"Hi"},${CHAT_MESSAGE},{"role":"tool","name":"a"}]}`],
    ['Responses items', `[{"type":"reasoning"},${ITEM},{"type":"function_call_output","output":[]}]`],
    ['a Responses reply', `{"output":[{"type":"mcp_call","name":"b","arguments":"{}"},${ITEM}]}`],
    ['a Responses request', `{"input":[{"type":"mcp_call","name":"b","arguments":"{}"},${ITEM}]}`],
    ['a Messages block', BLOCK],
    ['a Messages reply', `{"role":"assistant","content":[{"type":"text","text":"Hi"},${BLOCK}]}`],
  ])('are read from %s as they were written', (_, text) => {
    expect(callsIn(text)).toMatchObject([{ call: { name: 'a', arguments: TEXT }, isCut: false }]);
  });

  test.each([
    ['\n{"tool":"a"}', 'calls.json:2: expected a call'],
    ['[\n7]', 'calls.json:2: expected a call'],
    ['{"name":"a","params":{}}', 'under "arguments", not "params"'],
    ['{"choices":[]}', 'calls.json:1: '],
  ])('%j is refused, not passed over', (text, message) => {
    expect(() => callsIn(text)).toThrow(message);
  });
});

describe('callsieve check', () => {
  const stock = (count: unknown) => ({ name: 'stock_check', arguments: { sku: 'A-7', count } });
  const lines = (...records: unknown[]) => records.map((record) => JSON.stringify(record)).join('\r\n\r\n');
  const check = (input: string, ...flags: string[]) => callsieve(['check', '-', ...flags], { input });
  const SAMPLES = ['--tools', 'schemas/tools'];

  test('prints each fault with its line, and exits 1', async () => {
    expect(await check(`\ufeff${lines(stock(1), stock('42'))}`, ...SAMPLES)).toEqual({
      status: 1,
      stderr: '',
      stdout: `<stdin>:3: wrong_type: stock_check: /count must be an integer, got the string "42"
2 calls: 1 valid, 1 invalid
`,
    });
  });

  test('exits 0 on valid calls, in YAML too', async () => {
    const file = fileWith('calls.yaml', '- name: run_sql\n  arguments: { query: SELECT 1, limit: 5 }');
    expect(await callsieve(['check', file, ...SAMPLES])).toMatchObject({
      status: 0,
      stdout: '1 call: 1 valid, 0 invalid\n',
    });
  });

  test('finds a repeated key, and a call that was cut though it looks whole', async () => {
    const cut = {
      content: [{ type: 'tool_use', name: 'run_sql', input: { query: 'SEL' } }],
      stop_reason: 'max_tokens',
    };
    const { stdout } = await check(
      `{"name":"run_sql","arguments":{"query":"a","query":"b"}}\n${lines(cut)}`,
      ...SAMPLES,
      '--json',
    );
    expect(JSON.parse(stdout)).toMatchObject({
      calls: 2,
      invalid: 2,
      results: [
        { file: '<stdin>', line: 1, name: 'run_sql', valid: false, faults: [{ code: 'malformed_arguments' }] },
        { line: 2, faults: [{ code: 'truncated_call' }] },
      ],
    });
  });

  test("uses a record's own tools, unless --tools is given", async () => {
    const tools = [{ name: 'stock_check', parameters: { type: 'object', properties: { count: { type: 'string' } } } }];
    const exported = lines({ id: '1', model: 'm', tools, calls: [stock('42')] });
    expect((await check(exported)).status).toBe(0);
    expect((await check(exported, '--unknown-arguments', 'reject')).stdout).toContain('unexpected_argument');
    expect((await check(exported, ...SAMPLES)).stdout).toContain('wrong_type');
  });

  test("reads the proxy's log, leaving out what it shortened", async () => {
    const upstream = await startUpstream({ calls: [stock('42'), stock('4'.repeat(20_000))] });
    const proxy = await startProxy({ upstream: upstream.url, retries: 0 });
    const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content: 'Hi' }] });
    await (await fetch(`${proxy.url}/v1/chat/completions`, { method: 'POST', body })).text();
    await proxy.close();
    const { stdout } = await check(lines(...proxy.log), ...SAMPLES, '--json');
    expect(JSON.parse(stdout)).toMatchObject({ calls: 1, skipped: 1, results: [{ faults: [{ code: 'wrong_type' }] }] });
  });

  test.each([
    [lines(stock(1)), [], '<stdin>:1: no "tools" were saved with this call'],
    [lines({ role: 'assistant', content: 'Hi' }), SAMPLES, 'found no call in <stdin>'],
    ['', ['--tools', '-'], 'standard input can be read only once'],
  ])('exits 2 where it could judge nothing (%#)', async (input, flags, cause) => {
    expect(await check(input, ...flags)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  });
});
