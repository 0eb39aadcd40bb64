import type { FastifyInstance } from 'fastify';

import type { Settings } from '../config/settings.ts';
import type { SieveEvent, Sink } from '../core/events.ts';
import { openStore } from '../store/store.ts';
import { type Log, logTo } from '../telemetry/log.ts';
import { createMetrics } from '../telemetry/metrics.ts';
import { createTraces } from '../telemetry/traces.ts';
import { createProbes } from '../upstream/probe.ts';
import { UpstreamServers } from '../upstream/upstream-server.ts';
import { AccessControl } from './access-control.ts';
import { Gateway } from './gateway.ts';
import { registerRoutes } from './routes.ts';

export interface MountOptions {
  settings: Settings;
  logger: Log;
  onEvent?: (event: SieveEvent) => void;
  /** Replaces the usual time between keep-alives, so that a test need not wait for it. It is not a setting. */
  keepAliveMs?: number;
}

/**
 * Creates the proxy's services and adds its routes to `app`, which must be a Fastify context of its own. Returns a
 * function that refuses new requests and waits for the open ones to finish.
 */
export async function mount(
  app: FastifyInstance,
  { settings, logger, onEvent, keepAliveMs }: MountOptions,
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

  const servers = new UpstreamServers();
  const access = new AccessControl(settings, app.server);
  const gateway = new Gateway(settings, access, servers, sink, keepAliveMs);
  app.addHook('onClose', async () => {
    await Promise.all([servers.close(), ...sinks.map((each) => each.close?.())]);
  });

  const probeUpstreams = createProbes(settings, servers);
  await registerRoutes(app, { gateway, probeUpstreams, metrics, store, adminToken: settings.adminToken, logger });
  return () => gateway.openRequests.drain(settings.drainMs);
}
