import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ApiError, apiError } from '../core/api-error.ts';
import type { UpstreamClient } from '../upstream/upstream-client.ts';

const POLL_MS = 20;
/** For the errors that end the last requests to reach their clients. */
const FAREWELL_MS = 500;

const shuttingDown = () =>
  apiError('shutting_down', 'callsieve is shutting down. Send the request again.', {
    'retry-after': '1',
    connection: 'close',
  });

/** A request whose response is open. */
class OpenRequest {
  #link?: UpstreamClient;
  #cancelled?: ApiError;

  use(link: UpstreamClient): UpstreamClient {
    this.#link = link;
    if (this.#cancelled) link.cancel(this.#cancelled);
    return link;
  }

  cancel(reason: ApiError): void {
    this.#cancelled = reason;
    this.#link?.cancel(reason);
  }

  /** The set's old tables still point here until a full collection, and would keep all of the request with them. */
  land(): void {
    this.#link = undefined;
  }
}

/** The open requests. Each one's upstream request is cancelled if its client leaves, or if it outlasts a shutdown. */
export class OpenRequests {
  isDraining = false;
  readonly #flights = new Set<OpenRequest>();

  admit(): void {
    if (this.isDraining) throw shuttingDown();
  }

  add(response: ServerResponse): OpenRequest {
    const flight = new OpenRequest();
    this.#flights.add(flight);
    response.on('close', () => {
      this.#flights.delete(flight);
      if (!response.writableEnded) flight.cancel(apiError('client_left', 'The client left.'));
      flight.land();
    });
    return flight;
  }

  /** Lets no new request in, and gives the open ones `ms` to finish. A second call ends the wait. */
  async drain(ms: number): Promise<void> {
    const isHurried = this.isDraining;
    this.isDraining = true;
    await this.#emptied(isHurried ? 0 : ms);
    for (const flight of this.#flights) flight.cancel(shuttingDown());
    await this.#emptied(FAREWELL_MS);
  }

  async #emptied(ms: number): Promise<void> {
    for (const deadline = performance.now() + ms; this.#flights.size > 0 && performance.now() < deadline; )
      await sleep(POLL_MS);
  }
}
