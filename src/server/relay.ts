import type { IncomingMessage } from 'node:http';
import { PassThrough } from 'node:stream';
import type { UpstreamClient } from '../upstream/upstream-client.ts';
import type { ClientConnection } from './client-connection.ts';

/** Streams a request to the upstream and its response back, both untouched. */
export async function relay(request: IncomingMessage, link: UpstreamClient, client: ClientConnection): Promise<void> {
  const { method = 'GET', headers } = request;
  const hasBody = Number(headers['content-length']) > 0 || headers['transfer-encoding'];
  // undici destroys the body of a request that fails, which would take the client's connection with it.
  await link.relay(method, hasBody ? request.pipe(new PassThrough()) : null, {
    head: (status, received) => client.open(status, received),
    data(chunk) {
      client.write(chunk);
      return client.drained();
    },
  });
  // An upstream may answer before the upload is over, and some clients read only once they have sent it all.
  request.unpipe().resume();
  client.end();
}
