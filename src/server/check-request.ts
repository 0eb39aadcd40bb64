import { randomUUID } from 'node:crypto';
import { recogniseAgent } from '../agents/agents.ts';
import type { Settings } from '../config/settings.ts';
import type { Sink } from '../core/events.ts';
import { handleRequest } from '../recovery/handle-request.ts';
import { KnownRefusals } from '../recovery/known-refusals.ts';
import type { ScanOptions } from '../util/json/scan.ts';
import { asString } from '../util/json/value.ts';
import { headerText } from '../util/text/header-text.ts';
import { readsHistory } from '../validation/rules/rules.ts';
import type { AdmittedRequest } from './admitted-request.ts';
import type { MemoryBudget } from './memory-budget.ts';
import { RecentToolLists } from './recent-tool-lists.ts';
import { RequestBody } from './request-body.ts';
import { SchemaProblemReporter } from './schema-problem-reporter.ts';
import { sinkWithoutKeys } from './sink-without-keys.ts';
import type { UpstreamSelector } from './upstream-selector.ts';

const MAX_LABEL_LENGTH = 100;
/** If rules will read the fields of each message, the scan of the body notes where they are on its way. */
const MESSAGE_FIELD_LEVELS = 3;

const labelIn = (header: unknown) =>
  typeof header === 'string' ? headerText(header).slice(0, MAX_LABEL_LENGTH) : undefined;

/** Reads a request to a checked route, and passes it to recovery/handle-request.ts, which asks the model and answers. */
export class CheckedRequestHandler {
  readonly #upstreams: UpstreamSelector;
  readonly #budget: MemoryBudget;
  readonly #sink: Sink;
  readonly #schemaProblems: SchemaProblemReporter;
  readonly #recentToolLists = new RecentToolLists();
  readonly #refusals = new KnownRefusals();
  readonly #scanOptions: ScanOptions;

  constructor(settings: Settings, upstreams: UpstreamSelector, budget: MemoryBudget, sink: Sink) {
    this.#upstreams = upstreams;
    const levels = [settings, ...Object.values(settings.profiles)].some(readsHistory) ? MESSAGE_FIELD_LEVELS : 1;
    this.#scanOptions = { known: this.#recentToolLists.lists, levels };
    this.#budget = budget;
    this.#sink = sink;
    this.#schemaProblems = new SchemaProblemReporter(sink);
  }

  async handle(admitted: AdmittedRequest): Promise<void> {
    const { incoming, client } = admitted;
    const { headers } = incoming;
    const { protocol } = admitted.route;
    const requestId = randomUUID();
    client.headers['x-callsieve-request-id'] = requestId;
    const body = new RequestBody(this.#budget);
    try {
      const request = protocol.readRequest(await body.read(incoming, this.#scanOptions));
      this.#recentToolLists.remember(request);
      const { name, profile } = this.#upstreams.profileFor(admitted, request.model);
      const upstream = this.#upstreams.clientFor(admitted, profile);
      const otherServer = profile.fallback?.upstream;
      const fallbackUpstream = otherServer && this.#upstreams.fallbackClientFor(admitted, otherServer);
      const agent = recogniseAgent(headers['user-agent']);
      const conversation = agent?.conversationHeader && asString(headers[agent.conversationHeader]);
      const about = {
        requestId,
        upstream: profile.upstream.url,
        profile: name,
        label: labelIn(headers['x-callsieve-label']) ?? agent?.name,
        agent: agent?.name,
        conversation: conversation?.slice(0, MAX_LABEL_LENGTH),
        traceparent: asString(headers.traceparent),
        tracestate: asString(headers.tracestate),
      };
      await handleRequest({
        protocol,
        request,
        settings: profile,
        upstream,
        fallbackUpstream,
        refusals: this.#refusals,
        client,
        agent,
        sink: sinkWithoutKeys(this.#sink, headers, profile),
        about,
      });
      this.#schemaProblems.enqueue(request.tools, requestId);
    } finally {
      body.release();
      client.holding(0);
    }
  }
}
