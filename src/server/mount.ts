import type { FastifyInstance } from 'fastify';

import type { Settings } from '../config/settings.ts';
import type { Notice, SieveEvent, Sink } from '../core/events.ts';
import { openStore } from '../store/store.ts';
import { type Log, logTo } from '../telemetry/log.ts';
import { createMetrics } from '../telemetry/metrics.ts';
import { createTraces } from '../telemetry/traces.ts';
import { Gateways } from './gateways.ts';
import { registerRoutes } from './routes.ts';

export interface MountOptions {
  settings: Settings;
  logger: Log;
  onEvent?: (event: SieveEvent) => void;
  /** Counts the lines that `logger` could not write, for the metrics. */
  lostLogLines?: () => number;
  /** Replaces the usual time between keep-alives, so that a test need not wait for it. It is not a setting. */
  keepAliveMs?: number;
}

export interface MountedProxy {
  /** Refuses new requests, and waits for the open ones to finish. */
  drain(): Promise<void>;
  /** Applies other settings to new requests. Those of the listener, the store and the inspector stay as they are. */
  reconfigure(settings: Settings): void;
  /** Sends a notice to the log, the metrics and the other sinks. */
  notify(notice: Notice): void;
}

/** Creates the proxy's services and adds its routes to `app`, which must be a Fastify context of its own. */
export async function mount(
  app: FastifyInstance,
  { settings, logger, onEvent, lostLogLines, keepAliveMs }: MountOptions,
): Promise<MountedProxy> {
  const traces = await createTraces(process.env);
  const metrics = createMetrics(lostLogLines);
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

  const gateways = new Gateways(settings, app.server, sink, keepAliveMs);
  app.addHook('onClose', async () => {
    await Promise.all([gateways.close(), ...sinks.map((each) => each.close?.())]);
  });

  await registerRoutes(app, { gateways, metrics, store, adminToken: settings.adminToken, logger });
  return {
    drain: () => gateways.openRequests.drain(settings.drainMs),
    reconfigure: (changed) => gateways.reconfigure(changed),
    notify: sink.emit,
  };
}
