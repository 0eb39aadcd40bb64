import type { FastifyInstance } from 'fastify';

import type { Settings } from '../config/settings.ts';
import type { SieveEvent, Sink } from '../core/events.ts';
import type { HeaderMap } from '../core/http.ts';
import { openStore } from '../store/store.ts';
import { type Log, logTo } from '../telemetry/log.ts';
import { createMetrics } from '../telemetry/metrics.ts';
import { createTraces } from '../telemetry/traces.ts';
import { createProbe } from '../upstream/probe.ts';
import { UpstreamServers } from '../upstream/upstream-server.ts';
import { Gateway } from './gateway.ts';

export const INSPECTOR_PATH = '/_callsieve';

const INSPECTOR_IS_OFF = 'The inspector is off. To turn it on, set adminToken (CALLSIEVE_ADMIN_TOKEN).';

export interface Mounting {
  settings: Settings;
  logger: Log;
  onEvent?: (event: SieveEvent) => void;
}

/** Adds the proxy's routes to `app`, which must be a context of its own. Returns how to let open requests finish. */
export async function mount(
  app: FastifyInstance,
  { settings, logger, onEvent }: Mounting,
): Promise<() => Promise<void>> {
  const traces = await createTraces(process.env);
  const metrics = createMetrics();
  const sink: Sink = {
    emit(event) {
      for (const each of sinks) {
        try {
          each.emit(event);
        } catch (error) {
          logger.error({ event: 'internal_error', err: error }, 'An event could not be recorded.');
        }
      }
    },
  };
  const store = openStore(settings, sink.emit);
  const sinks: Sink[] = [
    logTo(logger),
    metrics,
    store,
    ...(traces ? [traces] : []),
    ...(onEvent ? [{ emit: onEvent }] : []),
  ];

  const targets = new UpstreamServers();
  const gateway = new Gateway(settings, targets, sink);
  const probe = createProbe(targets.of(settings.upstream));
  app.addHook('onClose', async () => {
    await Promise.all([targets.close(), ...sinks.map((each) => each.close?.())]);
  });

  app.get('/healthz', async () => ({ status: 'ok' }));
  // An outage upstream is the same for every replica, so it must not take them all out of service.
  app.get('/readyz', async (_request, reply) =>
    gateway.inFlight.isDraining
      ? reply.code(503).send({ status: 'draining' })
      : { status: 'ready', upstream: await probe() },
  );
  app.get('/metrics', async (_request, reply) => reply.type(metrics.contentType).send(await metrics.render()));
  if (settings.adminToken) {
    const { inspector } = await import('../inspector/plugin.ts');
    await app.register(inspector, { prefix: INSPECTOR_PATH, store, token: settings.adminToken });
  } else {
    app.get(`${INSPECTOR_PATH}*`, async (_request, reply) =>
      reply.code(404).send({ error: { message: INSPECTOR_IS_OFF } }),
    );
    logger.info({ event: 'inspector_off' }, INSPECTOR_IS_OFF);
  }

  // Bodies are left unread, since Fastify's parsers would lose their bytes.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));
  app.all('/*', (request, reply) => {
    reply.hijack();
    void gateway.handle(request.raw, reply.raw, app.prefix, reply.getHeaders() as HeaderMap);
  });
  return () => gateway.inFlight.drain(settings.drainMs);
}
