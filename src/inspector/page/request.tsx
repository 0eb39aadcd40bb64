import prettyMs from 'pretty-ms';
import { printable } from '../../util/text/printable.ts';
import { localTime } from '../rates.ts';
import type { FilterText } from '../read-filter.ts';
import type { RequestView } from '../request-view.ts';
import { Attempt } from './attempt.tsx';
import { get, useFetched } from './fetching.ts';
import { isNarrowed } from './filters.tsx';
import { Alert, OutcomeBadge } from './parts.tsx';
import { listLink } from './route.ts';

function RequestDetails({ request }: { request: RequestView }) {
  const { requestId, outcome, ending, model, label, profile, protocol, stream, at, ms, attempts } = request;
  const route = stream ? `${protocol}, streamed` : protocol;
  const facts = { model, label, profile, protocol: route, ended: localTime(at), took: prettyMs(ms), id: requestId };
  return (
    <>
      <section class="card">
        <h1 class="names">
          <OutcomeBadge outcome={outcome} /> {printable(ending)}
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
  const { data, error } = useFetched(id, () => get<RequestView>(`requests/${id}`));
  return (
    <>
      <p class="back">
        <a href={listLink(filter)}>← {isNarrowed(filter) ? 'More like this' : 'All requests'}</a>
      </p>
      <Alert message={error} />
      {data && <RequestDetails request={data} />}
    </>
  );
}
