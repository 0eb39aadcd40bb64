import type { IncomingMessage } from 'node:http';
import type { ClientConnection } from './client-connection.ts';
import type { OpenRequest } from './open-requests.ts';
import type { UpstreamRoute } from './resolve-route.ts';

/** A request that has passed access control, and whose body has not been read yet. */
export interface AdmittedRequest {
  incoming: IncomingMessage;
  route: UpstreamRoute;
  client: ClientConnection;
  /** Cancels the upstream request when the client leaves or the proxy shuts down. */
  openRequest: OpenRequest;
  /** The profile to which the client's key is restricted. */
  keyProfile?: string;
}
