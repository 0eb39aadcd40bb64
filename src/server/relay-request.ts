import { unescape as percentDecode } from 'node:querystring';
import type { Sink } from '../core/events.ts';
import type { UpstreamClient } from '../upstream/upstream-client.ts';
import { asString } from '../util/json/value.ts';
import type { AdmittedRequest } from './admitted-request.ts';
import type { MemoryBudget } from './memory-budget.ts';
import { listFieldOf, respondWithMergedList } from './model-lists.ts';
import { NoticeLimiter } from './notice-limiter.ts';
import { RelayedBody } from './relayed-body.ts';
import { describeRequest, normalisePath } from './request-path.ts';
import { callsOn, hasTools, isUpload, toolsRefused, unreadableRefused } from './unchecked-routes.ts';
import type { UpstreamSelector } from './upstream-selector.ts';

/** The model of `/models/NAME`, of Gemini's `/models/NAME:action`, or of llama.cpp's `/props?model=NAME`. */
function modelInUrl({ incoming, route }: AdmittedRequest): string | undefined {
  const name = /^\/models\/(.+)/.exec(route.path)?.[1];
  if (name) return percentDecode(incoming.method === 'POST' ? name.replace(/:\w+$/, '') : name);
  return URL.parse(incoming.url ?? '', 'http://localhost')?.searchParams.get('model') ?? undefined;
}

/** Passes a request to the upstream of its model, and the response back to the client, without changing either. */
export class RelayedRequestHandler {
  readonly #upstreams: UpstreamSelector;
  readonly #budget: MemoryBudget;
  readonly #notFound: NoticeLimiter;
  readonly #notChecked: NoticeLimiter;

  constructor(upstreams: UpstreamSelector, budget: MemoryBudget, sink: Sink, notFound: NoticeLimiter) {
    this.#upstreams = upstreams;
    this.#budget = budget;
    this.#notFound = notFound;
    this.#notChecked = new NoticeLimiter(sink, 'route_not_checked');
  }

  async handle(admitted: AdmittedRequest): Promise<void> {
    const { incoming, route } = admitted;
    const picksByModel = this.#upstreams.picksUpstreamByModel(admitted);
    const listField = picksByModel && listFieldOf(admitted);
    if (listField) return respondWithMergedList(admitted, listField, this.#upstreams);

    const path = normalisePath(route.path);
    const calls = incoming.method === 'POST' ? callsOn(path) : 'none';
    const body = new RelayedBody(incoming, this.#budget);
    try {
      if ((picksByModel && !isUpload(path)) || calls === 'possible') await body.inspect(picksByModel);
      // Ollama's older clients call the model `name`.
      const name = route.root === 'server' ? asString(body.json?.get('name')?.parse()) : undefined;
      const model = body.model || name || modelInUrl(admitted);
      const { profile } = this.#upstreams.profileFor(admitted, model);
      const mayOfferTools = calls === 'possible' && (body.isUnreadable || hasTools(body.json));
      // A client that got its calls through the proxy would take them to be checked.
      if (mayOfferTools && profile.mode !== 'observe')
        throw (body.isUnreadable ? unreadableRefused : toolsRefused)(describeRequest(incoming));
      if (mayOfferTools || calls === 'later')
        this.#notChecked.emit(`${describeRequest(incoming)} was relayed. Tool calls that it leads to are not checked.`);
      await this.#relay(admitted, body, this.#upstreams.httpClientFor(admitted, profile));
    } finally {
      body.release();
    }
  }

  async #relay({ incoming, client }: AdmittedRequest, body: RelayedBody, upstream: UpstreamClient): Promise<void> {
    await upstream.relay(incoming.method ?? 'GET', body.toSend(), {
      head: (status, headers) => {
        if (status === 404) this.#notFound.emit(`The upstream answered 404 to ${describeRequest(incoming)}.`);
        client.open(status, headers);
      },
      data(chunk) {
        client.write(chunk);
        return client.drained();
      },
    });
    // An upstream may answer before the upload is over. The rest is discarded, since some clients read only after sending.
    incoming.unpipe().resume();
    client.end();
  }
}
