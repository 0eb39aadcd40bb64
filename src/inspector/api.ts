import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyInstance } from 'fastify';
import type { Overview } from '../store/overview.ts';
import type { RequestListPage } from '../store/requests.ts';
import type { Store } from '../store/store.ts';
import { InputError } from '../util/input-error.ts';
import { type FilterText, readFilter, readWhole } from './read-filter.ts';
import { viewRequest } from './request-view.ts';
import { WHY_NOT_STORED } from './summary-text.ts';

export interface InspectorOptions {
  store: Store;
  token: string;
}

/** What a reply may lack. */
export interface Backlog {
  /** Why new events are not being stored. */
  failure?: string;
  /** Some requests have ended, and are not written yet. */
  hasUnwritten: boolean;
}

export type OverviewReply = Overview & Backlog;
export type ListReply = RequestListPage & Backlog;

type Query = FilterText & { before?: string; after?: string; limit?: string };

const PAGE = { usual: 50, most: 500 };
/** A batch is written four times a second, so an event that has waited this long is held up. */
const LATE_MS = 1500;

function backlogOf({ failure, waitingMs }: Store): Backlog {
  const late = 'The store is locked or slow, so the latest requests are not shown yet. They wait in memory.';
  return { failure: failure ?? ((waitingMs ?? 0) > LATE_MS ? late : undefined), hasUnwritten: waitingMs !== undefined };
}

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
    const { model, label, agent, tool, fault, since, until } = readFilter(readQuery(request.query));
    return { ...(await store.overview({ model, label, agent, tool, fault, since, until })), ...backlogOf(store) };
  });

  app.get('/requests', async (request): Promise<ListReply> => {
    const query = readQuery(request.query);
    const page = await store.list({
      ...readFilter(query),
      before: query.before ? readWhole('before', query.before, 0) : undefined,
      after: query.after ? readWhole('after', query.after, 0) : undefined,
      limit: query.limit ? readWhole('limit', query.limit, 1, PAGE.most) : PAGE.usual,
    });
    return { ...page, ...backlogOf(store) };
  });

  app.get<{ Params: { id: string } }>('/requests/:id', async ({ params }, reply) => {
    const [found, another] = await store.find(params.id);
    if (found && !another) return viewRequest(found);
    const message = found
      ? 'More than one id begins so.'
      : `No such request is stored yet. ${backlogOf(store).failure ?? WHY_NOT_STORED}`;
    return reply.code(404).send({ error: { message } });
  });
}
