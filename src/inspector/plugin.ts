import { readFile } from 'node:fs/promises';
import type { FastifyInstance } from 'fastify';
import { api, type InspectorOptions } from './api.ts';

/** The page has to be built, so this names `dist/` even when this module runs from source. */
const PAGE = new URL('../../dist/inspector/page/', import.meta.url);

const FILES = {
  'index.html': 'text/html',
  'page.js': 'text/javascript',
  'page.css': 'text/css',
  'icon.svg': 'image/svg+xml',
};

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-opener-policy': 'same-origin',
  'cache-control': 'no-store',
};

/**
 * Serves the page, which holds no data, and the API, which needs the token. All links are relative, so any prefix
 * works.
 */
export async function inspector(app: FastifyInstance, { store, token }: InspectorOptions): Promise<void> {
  app.addHook('onRequest', async (_request, reply) => void reply.headers(HEADERS));

  for (const [name, type] of Object.entries(FILES)) {
    app.get(name === 'index.html' ? '/' : `/${name}`, async (request, reply) => {
      const [path = ''] = request.url.split('?');
      if (name === 'index.html' && !path.endsWith('/')) return reply.redirect(`./${path.split('/').at(-1)}/`);
      return reply.type(`${type}; charset=utf-8`).send(await readFile(new URL(name, PAGE)));
    });
  }

  await app.register(api, { prefix: '/api', store, token });
}
