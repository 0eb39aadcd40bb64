import type { Client } from '../core/http.ts';
import type { Protocol, WireRequest } from '../protocols/protocol.ts';

/** A request that a client is waiting on, with the protocol in which it must be answered. */
export interface ClientRequest {
  protocol: Protocol;
  request: WireRequest;
  client: Client;
}
