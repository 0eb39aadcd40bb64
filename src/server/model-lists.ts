// Answers a request for the list of models when profiles send some models to other upstreams.
import type { WholeResponse } from '../upstream/upstream-client.ts';
import { Json } from '../util/json/json.ts';
import { asString } from '../util/json/value.ts';
import type { AdmittedRequest } from './admitted-request.ts';
import type { UpstreamSelector } from './upstream-selector.ts';

/** An upstream that is slower than this is left out, so that it cannot keep the others' models from the client. */
const TIMEOUT_MS = 5000;

/** The field that holds the list, for each path on the upstream. */
const LIST_FIELDS = new Map([
  ['/models', 'data'],
  ['/api/tags', 'models'],
  ['/api/ps', 'models'],
]);
/** Only the default upstream's list can have further pages, since the merged list keeps that one's cursor. */
const ASKS_FOR_LATER_PAGE = /[?&](after|after_id|before_id|pageToken)=/;

/** If the request asks for a list of models, returns the field of the response that holds the list. */
export const listFieldOf = ({ incoming: { method, url = '' }, route }: AdmittedRequest): string | undefined =>
  method === 'GET' && !ASKS_FOR_LATER_PAGE.test(url) ? LIST_FIELDS.get(route.path) : undefined;

const nameOf = (entry: Json) => asString((entry.get('id') ?? entry.get('name'))?.parse());

function listIn(result: PromiseSettledResult<WholeResponse>, field: string): Json | undefined {
  const body = result.status === 'fulfilled' && result.value.status === 200 && Json.tryRead(result.value.body);
  return body && body.get(field)?.kind === 'array' ? body : undefined;
}

/** Lists a model only if a request for it would go to the upstream that has it. An upstream that fails is left out. */
export async function respondWithMergedList(
  admitted: AdmittedRequest,
  field: string,
  upstreams: UpstreamSelector,
): Promise<void> {
  const sources = upstreams.listSourcesFor(admitted);
  const results = await Promise.allSettled(sources.map(({ client }) => client.get(TIMEOUT_MS)));
  const lists = results.map((result) => listIn(result, field));
  const entries = sources.flatMap(({ serves }, index) =>
    (lists[index]?.get(field)?.items() ?? []).filter((entry) => serves(nameOf(entry) ?? '')),
  );
  const ofDefault = results[0] as PromiseSettledResult<WholeResponse>;
  if (lists.every((list) => !list)) {
    if (ofDefault.status === 'rejected') throw ofDefault.reason;
    const { status, headers, body } = ofDefault.value;
    return admitted.client.respond(status, headers, body);
  }
  const envelope = lists[0] ?? Json.of(field === 'data' ? { object: 'list' } : {});
  // The default upstream decides which web pages may read its answers. Its other headers describe only its own list.
  const origin = ofDefault.status === 'fulfilled' && ofDefault.value.headers['access-control-allow-origin'];
  const headers = { 'content-type': 'application/json', ...(origin && { 'access-control-allow-origin': origin }) };
  admitted.client.respond(200, headers, envelope.with({ [field]: entries }).bytes);
}
