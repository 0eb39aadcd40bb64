import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ApiError, apiError } from '../core/api-error.ts';
import type { UpstreamClient } from '../upstream/upstream-client.ts';

const POLL_MS = 20;
/** How long a shutdown waits for the requests that it cancelled to send their errors to their clients. */
const ERROR_DELIVERY_MS = 500;

const shuttingDown = () =>
  apiError('shutting_down', 'callsieve is shutting down. Send the request again.', {
    'retry-after': '1',
    connection: 'close',
  });

/** A request whose response is open. */
export class OpenRequest {
  readonly #upstreams: UpstreamClient[] = [];
  #cancelReason?: ApiError;

  /** Makes `cancel` reach this upstream client, even if the request was cancelled before the client existed. */
  attach(upstream: UpstreamClient): UpstreamClient {
    this.#upstreams.push(upstream);
    if (this.#cancelReason) upstream.cancel(this.#cancelReason);
    return upstream;
  }

  cancel(reason: ApiError): void {
    this.#cancelReason = reason;
    for (const upstream of this.#upstreams) upstream.cancel(reason);
  }

  /**
   * Lets the request's memory be collected early. V8 keeps a Set's outgrown hash tables until a full collection, and
   * they still point to this object.
   */
  detach(): void {
    this.#upstreams.length = 0;
  }
}

/** The open requests. Each one's upstream request is cancelled if its client leaves, or if it outlasts a shutdown. */
export class OpenRequests {
  isDraining = false;
  readonly #requests = new Set<OpenRequest>();

  /** Tracks a request until its response closes. Throws a 503 if the proxy is shutting down. */
  add(response: ServerResponse): OpenRequest {
    if (this.isDraining) throw shuttingDown();
    const request = new OpenRequest();
    this.#requests.add(request);
    response.on('close', () => {
      this.#requests.delete(request);
      if (!response.writableEnded) request.cancel(apiError('client_left', 'The client left.'));
      request.detach();
    });
    return request;
  }

  /**
   * Refuses new requests, gives the open ones `ms` to finish, and cancels the rest. A second call cancels them at once.
   */
  async drain(ms: number): Promise<void> {
    const isSecondCall = this.isDraining;
    this.isDraining = true;
    await this.#waitUntilEmpty(isSecondCall ? 0 : ms);
    for (const request of this.#requests) request.cancel(shuttingDown());
    await this.#waitUntilEmpty(ERROR_DELIVERY_MS);
  }

  async #waitUntilEmpty(ms: number): Promise<void> {
    for (const deadline = performance.now() + ms; this.#requests.size > 0 && performance.now() < deadline; )
      await sleep(POLL_MS);
  }
}
