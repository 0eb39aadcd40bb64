import type { Agent } from '../agents/agent.ts';
import type { Sink } from '../core/events.ts';
import type { Client, Upstream } from '../core/http.ts';
import type { RequestSettings } from '../core/options.ts';
import type { Protocol, WireRequest } from '../protocols/protocol.ts';
import type { KnownRefusals } from './known-refusals.ts';

/** One checked request. */
export interface RequestContext {
  protocol: Protocol;
  request: WireRequest;
  settings: RequestSettings;
  upstream: Upstream;
  /** The server of the `fallback` strategy, if that is not `upstream`. */
  fallbackUpstream?: Upstream;
  refusals: KnownRefusals;
  client: Client;
  /** The coding agent that the client says it is. */
  agent?: Agent;
  sink: Sink;
  /** The facts about the request that its events carry. */
  about: {
    requestId: string;
    upstream: string;
    label?: string;
    agent?: string;
    conversation?: string;
    profile?: string;
    traceparent?: string;
    tracestate?: string;
  };
}
