import { createServer } from 'node:http2';
import { createRequire } from 'node:module';
import { buffer } from 'node:stream/consumers';
import { afterEach, expect, test, vi } from 'vitest';
import type { SieveEvent } from '../../src/core/events.ts';
import type * as Traces from '../../src/telemetry/traces.ts';
import { listen, startCollector } from './collector.ts';
import { done, FAILED, GAVE_UP, HANDED_BACK, RETRIED } from './samples.ts';

// The build bundles OpenTelemetry, so these tests load the built module, as Node does for a user.
const { createTraces }: typeof Traces = createRequire(import.meta.url)('../../dist/telemetry/traces.js');

const TRACE_ID = '0af7651916cd43dd8448eb211c80319c';
const CALLER_ID = 'b7ad6b7169203331';
const ERROR = 2;

async function send(env: Record<string, string>, ...events: SieveEvent[]): Promise<void> {
  const sink = await createTraces(env);
  for (const event of events) sink?.emit(event);
  await sink?.close?.();
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test('nothing is traced unless the variables ask for it', async () => {
  const { env } = await startCollector();
  const unasked = [
    {},
    { OTEL_SERVICE_NAME: 'a', OTEL_EXPORTER_OTLP_ENDPOINT: '' },
    { ...env, OTEL_SDK_DISABLED: 'true' },
    { ...env, OTEL_TRACES_EXPORTER: 'none' },
  ];
  for (const each of unasked) expect(await createTraces(each)).toBeUndefined();
});

test('a wrong variable is named', async () => {
  const { env } = await startCollector();
  await expect(createTraces({ ...env, OTEL_EXPORTER_OTLP_PROTOCOL: 'http' })).rejects.toThrow(
    'PROTOCOL must be one of',
  );
  await expect(createTraces({ OTEL_EXPORTER_OTLP_ENDPOINT: 'no scheme' })).rejects.toThrow('ENDPOINT must be a URL');
});

test("each attempt is a span under the request's, which is under the caller's", async () => {
  const collector = await startCollector();
  await send(collector.env, { ...RETRIED, traceparent: `00-${TRACE_ID}-${CALLER_ID}-01`, tracestate: 'a=b' });
  const [request, first, second, ...more] = collector.spans();
  expect(more).toEqual([]);
  expect(request).toMatchObject({
    name: 'chat qwen3',
    traceId: TRACE_ID,
    parentSpanId: CALLER_ID,
    traceState: 'a=b',
    startTimeUnixNano: `${RETRIED.startedAt}000000`,
    endTimeUnixNano: `${RETRIED.startedAt + 3000}000000`,
    status: { code: 0 },
    resource: { 'service.name': 'callsieve' },
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': 'qwen3',
      'server.address': 'models.example.com',
      'server.port': 443,
      'callsieve.outcome': 'retried',
      'callsieve.attempts': 2,
    },
  });
  expect(first).toMatchObject({
    name: 'attempt 1',
    traceId: TRACE_ID,
    parentSpanId: request?.spanId,
    status: { code: ERROR },
    attributes: { 'error.type': 'wrong_type', 'gen_ai.usage.input_tokens': 100 },
    events: [{ 'callsieve.fault.code': 'wrong_type', 'callsieve.fault.path': '/count', 'gen_ai.tool.name': 'stock' }],
  });
  expect(second).toMatchObject({
    parentSpanId: request?.spanId,
    startTimeUnixNano: `${RETRIED.startedAt + 500}000000`,
    status: { code: 0 },
    attributes: { 'callsieve.strategy': 'feedback', 'gen_ai.response.id': 'resp2', 'gen_ai.usage.output_tokens': 12 },
  });
  expect(String(collector.posts[0]?.body)).not.toContain('PRIVATE');
});

test("a request's span says how it ended", async () => {
  const collector = await startCollector();
  await send(collector.env, GAVE_UP, HANDED_BACK);
  const spans = collector.spans();
  expect(spans.filter(({ attributes }) => 'callsieve.outcome' in attributes)).toMatchObject([
    { name: 'chat qwen3', attributes: { 'callsieve.ending': 'answer', 'callsieve.strategy': 'feedback' } },
    {
      attributes: { 'callsieve.handed_back': 'unchanged', 'callsieve.agent': 'codex', 'gen_ai.conversation.id': 'c7' },
    },
  ]);
  expect(spans.slice(1, 3)).toMatchObject([
    { status: { code: 0 }, events: [{ 'callsieve.suspicion.code': 'empty_reply' }] },
    { status: { code: 0 }, attributes: { 'callsieve.dropped': 'samples_differ', 'callsieve.upstream_requests': 2 } },
  ]);
});

test('a request with no valid reply is an error', async () => {
  const collector = await startCollector();
  await send(collector.env, FAILED, done({ outcome: 'rejected' }));
  const requests = collector.spans().filter(({ parentSpanId }) => !parentSpanId);
  expect(requests.map(({ status, attributes }) => [status.code, attributes['error.type']])).toEqual([
    [ERROR, 'upstream_429'],
    [ERROR, 'invalid_tool_call'],
  ]);
});

test("the caller's decision not to sample holds, and a broken traceparent starts a new trace", async () => {
  const collector = await startCollector();
  await send(
    collector.env,
    done({ traceparent: `00-${TRACE_ID}-${CALLER_ID}-00` }),
    done({ traceparent: '00-x', model: 'm' }),
  );
  expect(collector.spans().map(({ name }) => name)).toEqual(['chat m', 'attempt 1']);
});

test('the default is protobuf, with the standard headers and service name', async () => {
  const collector = await startCollector();
  vi.stubEnv('OTEL_EXPORTER_OTLP_HEADERS', 'x-team=blue');
  vi.stubEnv('OTEL_SERVICE_NAME', 'edge-sieve');
  await send({ OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/otlp/` }, done());
  await send({ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/own` }, done());
  const headers = { 'content-type': 'application/x-protobuf', 'x-team': 'blue' };
  expect(collector.posts).toMatchObject([
    { url: '/otlp/v1/traces', headers },
    { url: '/own', headers },
  ]);
  expect(String(collector.posts[0]?.body)).toMatch(/edge-sieve.*chat qwen3/s);
});

test('gRPC is spoken too', async () => {
  const calls: string[] = [];
  const server = createServer(async (request, response) => {
    calls.push(`${request.url} ${await buffer(request)}`);
    response.setHeader('content-type', 'application/grpc');
    response.addTrailers({ 'grpc-status': '0' });
    response.end(Buffer.alloc(5));
  });
  await send({ OTEL_EXPORTER_OTLP_ENDPOINT: await listen(server), OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, done());
  expect(calls).toEqual([expect.stringMatching(/TraceService\/Export .*chat qwen3/s)]);
});

test('a collector that refuses is reported once, and fails nothing', async () => {
  const collector = await startCollector(401);
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  vi.stubEnv('OTEL_BSP_MAX_EXPORT_BATCH_SIZE', '1');
  await send(collector.env, done(), done());
  expect(collector.posts.length).toBeGreaterThan(1);
  expect(warn.mock.calls).toEqual([[expect.stringContaining('cannot send traces'), 'Callsieve']]);
});
