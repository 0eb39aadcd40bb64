import { once } from 'node:events';
import { expect, test } from 'vitest';
import { ask, BAD, GOOD, WAYS } from '../support/clients.ts';
import { spawnProxy, startProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';
import { TOKENS } from '../support/wire/dialect.ts';
import { startCollector } from './collector.ts';

test.each(WAYS)('/metrics counts a retry in $protocol, stream: $stream', async (way) => {
  const upstream = await startUpstream({ calls: [BAD, { name: 'invented', arguments: {} }] }, { calls: [GOOD] });
  const proxy = await startProxy({ upstream: upstream.url });
  await ask(proxy, { ...way, headers: { 'x-callsieve-label': 'web' } });
  const response = await fetch(`${proxy.url}/metrics`);
  expect(response.headers.get('content-type')).toContain('text/plain; version=0.0.4');
  expect((await response.text()).split('\n')).toEqual(
    expect.arrayContaining([
      `callsieve_requests_total{protocol="${way.protocol}",model="scripted",label="web",profile="",outcome="retried"} 1`,
      'callsieve_faults_total{model="scripted",tool="book_room",code="wrong_type"} 1',
      'callsieve_faults_total{model="scripted",tool="(undeclared)",code="unknown_tool"} 1',
      'callsieve_calls_total{model="scripted",tool="book_room",verdict="valid"} 1',
      `callsieve_tokens_total{model="scripted",label="web",attempt="retry",type="output"} ${TOKENS.output}`,
    ]),
  );
});

test("a request's spans reach a collector, by shutdown at the latest", async () => {
  const [traceId, callerId] = ['a1'.repeat(16), 'b2'.repeat(8)];
  const traceparent = `00-${traceId}-${callerId}-01`;
  const collector = await startCollector();
  const upstream = await startUpstream({ calls: [BAD] }, { calls: [GOOD] });
  const proxy = await spawnProxy(['--upstream', upstream.url], collector.env);
  await ask(proxy, { stream: true, headers: { traceparent } });
  proxy.child.kill('SIGTERM');
  await once(proxy.child, 'close');

  const spans = collector.spans();
  const parentSpanId = spans[0]?.spanId;
  expect(spans).toMatchObject([
    { name: 'chat scripted', traceId, parentSpanId: callerId, attributes: { 'callsieve.outcome': 'retried' } },
    { name: 'attempt 1', traceId, parentSpanId, attributes: { 'error.type': 'wrong_type' } },
    { name: 'attempt 2', traceId, parentSpanId, attributes: { 'gen_ai.usage.input_tokens': TOKENS.input } },
  ]);
  expect(JSON.stringify(spans)).not.toMatch(/attic|two|sk-client/);
  expect(upstream.requests[0]?.headers.traceparent).toBe(traceparent);
});
