// The build bundles OpenTelemetry into this module (scripts/tracer.vite.config.ts), and users do not install it.
// No other module may therefore import more than types from it.
import {
  type Context,
  defaultTextMapGetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from '@opentelemetry/sdk-trace-base';
import type { RequestDone, Sink } from '../core/events.ts';
import { attemptSpan, requestSpan, type SpanPlan } from './spans.ts';

/** The exporter for each value of `OTEL_EXPORTER_OTLP_PROTOCOL`. Only the one in use is loaded. */
export const EXPORTERS = {
  'http/protobuf': () => import('@opentelemetry/exporter-trace-otlp-proto'),
  'http/json': () => import('@opentelemetry/exporter-trace-otlp-http'),
  grpc: () => import('@opentelemetry/exporter-trace-otlp-grpc'),
};

/** Names and attributes are cut to this length, because models and clients choose some of them. */
const MAX_TEXT = 256;

const propagator = new W3CTraceContextPropagator();

/** Records a span that has already ended, and returns the context of its children. */
function record(tracer: Tracer, plan: SpanPlan, parent: Context): Context {
  const { name, attributes, startedAt, ms, error, events = [] } = plan;
  const span = tracer.startSpan(
    name.slice(0, MAX_TEXT),
    { kind: SpanKind.CLIENT, attributes, startTime: startedAt },
    parent,
  );
  for (const event of events) span.addEvent(event.name, event.attributes, startedAt + ms);
  if (error) span.setAttribute('error.type', error).setStatus({ code: SpanStatusCode.ERROR });
  span.end(startedAt + ms);
  return trace.setSpan(parent, span);
}

function recordRequest(tracer: Tracer, done: RequestDone): void {
  const caller = propagator.extract(ROOT_CONTEXT, done, defaultTextMapGetter);
  const request = record(tracer, requestSpan(done), caller);
  for (const attempt of done.attempts) record(tracer, attemptSpan(done, attempt), request);
}

/** The SDK silently drops spans that it cannot send. This wrapper emits a warning, once for each outage. */
function reportingFailures(exporter: SpanExporter): SpanExporter {
  let isFailing = false;
  return {
    shutdown: () => exporter.shutdown(),
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const { error } = result;
        if (error && !isFailing) process.emitWarning(`cannot send traces: ${error.message || error}`, 'Callsieve');
        isFailing = error !== undefined;
        done(result);
      }),
  };
}

/** Nothing is registered globally, so an application that embeds the proxy keeps its own tracing. */
export function traceTo(exporter: SpanExporter): Sink {
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'callsieve' }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanLimits: { attributeValueLengthLimit: MAX_TEXT },
    spanProcessors: [new BatchSpanProcessor(reportingFailures(exporter))],
  });
  const tracer = provider.getTracer('callsieve');
  return {
    emit(event) {
      if (event.event === 'request_done') recordRequest(tracer, event);
    },
    // A failure of the last export has been reported, and must not fail the shutdown.
    close: () => provider.shutdown().catch(() => {}),
  };
}
