import type { Sink } from '../core/events.ts';
import { InputError } from '../util/input-error.ts';

/**
 * Returns a sink that sends spans over OTLP, if the standard variables in `env` ask for that. OpenTelemetry is loaded
 * only in that case. It reads its other variables (headers, sampler, service name) from the process.
 */
export async function createTraces(env: Readonly<Record<string, string | undefined>>): Promise<Sink | undefined> {
  const read = (name: string) => env[`OTEL_${name}`]?.trim() || undefined;
  const ownEndpoint = read('EXPORTER_OTLP_TRACES_ENDPOINT');
  const endpoint = ownEndpoint ?? read('EXPORTER_OTLP_ENDPOINT');
  const exporters = read('TRACES_EXPORTER') ?? (endpoint ? 'otlp' : 'none');
  if (!/\botlp\b/i.test(exporters) || read('SDK_DISABLED')?.toLowerCase() === 'true') return undefined;

  const { EXPORTERS, traceTo } = await import('./tracer.ts');
  const protocol = read('EXPORTER_OTLP_TRACES_PROTOCOL') ?? read('EXPORTER_OTLP_PROTOCOL') ?? 'http/protobuf';
  if (!Object.hasOwn(EXPORTERS, protocol))
    throw new InputError(`OTEL_EXPORTER_OTLP_PROTOCOL must be one of ${Object.keys(EXPORTERS).join(', ')}`);
  const isGrpc = protocol === 'grpc';
  if (endpoint && !isGrpc && !/^https?:$/.test(URL.parse(endpoint)?.protocol ?? '')) {
    const name = `OTEL_EXPORTER_OTLP_${ownEndpoint ? 'TRACES_' : ''}ENDPOINT`;
    throw new InputError(`${name} must be a URL that begins with http:// or https://`);
  }
  const url = ownEndpoint || isGrpc ? endpoint : endpoint?.replace(/\/?$/, '/v1/traces');
  const { OTLPTraceExporter } = await EXPORTERS[protocol as keyof typeof EXPORTERS]();
  return traceTo(new OTLPTraceExporter({ url }));
}
