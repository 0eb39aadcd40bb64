import prettyMs from 'pretty-ms';
import { printable } from '../../util/text/printable.ts';
import { localTime } from '../read-date.ts';
import type { FilterText } from '../read-filter.ts';
import type { RequestView } from '../request-view.ts';
import { Attempt } from './attempt.tsx';
import { get, useFetched } from './fetching.ts';
import { isNarrowed } from './filters.tsx';
import { Alert, Loading, OutcomeBadge } from './parts.tsx';
import { listLink } from './route.ts';

/** A request that is still running is stored when it ends, so it is asked for until it is found. */
const RETRY_MS = 1500;

function RequestDetails({ request }: { request: RequestView }) {
  const { requestId, outcome, ending, endedIn, model, label, agent, conversation, profile } = request;
  const { protocol, stream, at, ms, attempts } = request;
  const route = stream ? `${protocol}, streamed` : protocol;
  const facts = {
    model,
    label,
    agent,
    profile,
    protocol: route,
    ended: localTime(at),
    took: prettyMs(ms),
    id: requestId,
  };
  return (
    <>
      <section class="card">
        <h1 class="names">
          <OutcomeBadge outcome={outcome} ending={endedIn} /> {printable(ending)}
        </h1>
        <dl class="facts">
          {Object.entries(facts).map(
            ([name, fact]) =>
              fact && (
                <div key={name}>
                  <dt class="sentence">{name}</dt>
                  <dd>{printable(fact)}</dd>
                </div>
              ),
          )}
          {conversation && (
            <div>
              <dt>Conversation</dt>
              <dd>
                <a href={listLink({ conversation })}>{printable(conversation)}</a>
              </dd>
            </div>
          )}
        </dl>
      </section>
      <div class="attempts">
        {attempts.map((attempt) => (
          <Attempt key={attempt.attempt} {...attempt} />
        ))}
      </div>
    </>
  );
}

export function RequestPage({ id, filter }: { id: string; filter: FilterText }) {
  const path = `requests/${id}`;
  const { data, error } = useFetched<RequestView>(path, async (found) => found ?? get(path), RETRY_MS);
  return (
    <>
      <p class="back">
        <a href={listLink(filter)}>← {isNarrowed(filter) ? 'More like this' : 'All requests'}</a>
      </p>
      <Alert message={error} />
      {data ? <RequestDetails request={data} /> : !error && <Loading />}
    </>
  );
}
