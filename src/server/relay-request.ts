import { PassThrough } from 'node:stream';
import type { AdmittedRequest } from './admitted-request.ts';
import type { UpstreamSelector } from './upstream-selector.ts';

/** Streams a request to the upstream and its response back to the client, without reading either. */
export async function relayRequest(admitted: AdmittedRequest, upstreams: UpstreamSelector): Promise<void> {
  const { incoming, client } = admitted;
  const { method = 'GET', headers } = incoming;
  const upstream = upstreams.clientFor(admitted, upstreams.profileFor(admitted).profile);
  const hasBody = Number(headers['content-length']) > 0 || headers['transfer-encoding'];
  // undici destroys the body of a request that fails. Without a stream in between, that would close the client's socket.
  await upstream.relay(method, hasBody ? incoming.pipe(new PassThrough()) : null, {
    head: (status, responseHeaders) => client.open(status, responseHeaders),
    data(chunk) {
      client.write(chunk);
      return client.drained();
    },
  });
  // An upstream may answer before the upload is over. The rest is discarded, since some clients read only after sending.
  incoming.unpipe().resume();
  client.end();
}
