import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyInstance } from 'fastify';
import type { Overview } from '../store/overview.ts';
import type { Store } from '../store/store.ts';
import { InputError } from '../util/input-error.ts';
import { type FilterText, readFilter, readWhole } from './read-filter.ts';
import { viewRequest } from './request-view.ts';

export interface InspectorOptions {
  store: Store;
  token: string;
}

/** `failure` says why new events are not being stored. */
export type OverviewReply = Overview & { failure?: string };

type Query = FilterText & { before?: string; after?: string; limit?: string };

const PAGE = { usual: 50, most: 500 };

/**
 * Tokens are compared by their digests, which all have one length, so that timing does not reveal the token's length.
 */
const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

function readQuery(query: unknown): Query {
  const repeated = Object.entries(query as object).find(([, value]) => typeof value !== 'string');
  if (repeated) throw new InputError(`${repeated[0]} is given more than once`);
  return query as Query;
}

export async function api(app: FastifyInstance, { store, token }: InspectorOptions): Promise<void> {
  const expected = digest(token);

  app.addHook('onRequest', async (request, reply) => {
    const [, given] = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '') ?? [];
    if (given && timingSafeEqual(digest(given), expected)) return;
    const message = 'The admin token is needed, as a Bearer token.';
    return reply.code(401).header('www-authenticate', 'Bearer').send({ error: { message } });
  });

  app.setErrorHandler((error: Error, _request, reply) =>
    error instanceof InputError
      ? reply.code(400).send({ error: { message: error.message } })
      : reply.code(503).send({ error: { message: store.failure ?? `Cannot read the store: ${error.message}` } }),
  );

  app.get('/overview', async (request): Promise<OverviewReply> => {
    const { path: _, outcome: __, ...scope } = readFilter(readQuery(request.query));
    return { ...(await store.overview(scope)), failure: store.failure };
  });

  app.get('/requests', async (request) => {
    const query = readQuery(request.query);
    return store.list({
      ...readFilter(query),
      before: query.before ? readWhole('before', query.before, 0) : undefined,
      after: query.after ? readWhole('after', query.after, 0) : undefined,
      limit: query.limit ? readWhole('limit', query.limit, 1, PAGE.most) : PAGE.usual,
    });
  });

  app.get<{ Params: { id: string } }>('/requests/:id', async ({ params }, reply) => {
    const [found, another] = await store.find(params.id);
    if (found && !another) return viewRequest(found);
    const message = found
      ? 'More than one id begins so.'
      : 'No such request is stored. Valid requests are only counted, and old ones are deleted.';
    return reply.code(404).send({ error: { message } });
  });
}
