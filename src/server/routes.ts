// Every route that the proxy serves. A request for the upstream goes on from here to gateway.ts.
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { HeaderMap } from '../core/http.ts';
import { PROTOCOLS } from '../protocols/protocols.ts';
import type { openStore } from '../store/store.ts';
import type { Log } from '../telemetry/log.ts';
import type { createMetrics } from '../telemetry/metrics.ts';
import type { Gateways } from './gateways.ts';
import { checkedRoute, type Route, resolveRoute } from './resolve-route.ts';

export const INSPECTOR_PATH = '/_callsieve';

const INSPECTOR_IS_OFF = 'The inspector is off. To turn it on, set adminToken (CALLSIEVE_ADMIN_TOKEN).';

/** What the routes are served by. */
export interface Services {
  gateways: Gateways;
  metrics: ReturnType<typeof createMetrics>;
  store: ReturnType<typeof openStore>;
  adminToken: string | undefined;
  logger: Log;
}

export async function registerRoutes(app: FastifyInstance, services: Services): Promise<void> {
  registerMonitoring(app, services);
  await registerInspector(app, services);
  registerProxy(app, services);
}

function registerMonitoring(app: FastifyInstance, { gateways, metrics }: Services): void {
  app.get('/healthz', async () => ({ status: 'ok' }));
  // An outage of the upstream hits every replica alike, so it is reported here but does not make the proxy unready.
  app.get('/readyz', async (_request, reply) =>
    gateways.openRequests.isDraining
      ? reply.code(503).send({ status: 'draining' })
      : { status: 'ready', ...(await gateways.probeUpstreams()) },
  );
  app.get('/metrics', async (request, reply) => {
    // Fastify answers an error with its `status`.
    gateways.access.authoriseMetrics(request.raw);
    return reply.type(metrics.contentType).send(await metrics.render());
  });
}

async function registerInspector(app: FastifyInstance, { store, adminToken, logger }: Services): Promise<void> {
  if (adminToken) {
    const { inspector } = await import('../inspector/plugin.ts');
    await app.register(inspector, { prefix: INSPECTOR_PATH, store, token: adminToken });
  } else {
    app.get(`${INSPECTOR_PATH}*`, async (_request, reply) =>
      reply.code(404).send({ error: { message: INSPECTOR_IS_OFF } }),
    );
    logger.info({ event: 'inspector_off' }, INSPECTOR_IS_OFF);
  }
}

function registerProxy(app: FastifyInstance, { gateways }: Services): void {
  // Fastify must leave bodies unread, because its parsers do not keep the original bytes.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));

  function handOver(route: Route, request: FastifyRequest, reply: FastifyReply): void {
    reply.hijack();
    void gateways.handle(route, request.raw, reply.raw, reply.getHeaders() as HeaderMap);
  }

  // The checked routes, such as POST /v1/chat/completions.
  for (const protocol of PROTOCOLS) {
    const route = checkedRoute(protocol);
    app.post(protocol.routing.prefix + protocol.path, (request, reply) => handOver(route, request, reply));
  }

  // Any other request is another spelling of a checked route, or is relayed (such as GET /v1/models), or is refused.
  app.all('/*', (request, reply) => {
    const { method = 'GET', url = '', headers } = request.raw;
    const [path = ''] = url.slice(app.prefix.length).split('?', 1);
    handOver(resolveRoute(PROTOCOLS, method, path, `http://${headers.host}${app.prefix}`), request, reply);
  });
}
