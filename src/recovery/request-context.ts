import type { Sink } from '../core/events.ts';
import type { Client, Upstream } from '../core/http.ts';
import type { RequestSettings } from '../core/options.ts';
import type { Protocol, WireRequest } from '../protocols/protocol.ts';

/** One checked request. */
export interface RequestContext {
  protocol: Protocol;
  request: WireRequest;
  settings: RequestSettings;
  upstream: Upstream;
  client: Client;
  sink: Sink;
  /** What its events say of it besides. */
  about: {
    requestId: string;
    upstream: string;
    label?: string;
    profile?: string;
    traceparent?: string;
    tracestate?: string;
  };
}
