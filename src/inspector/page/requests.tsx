import { useRef, useState } from 'preact/hooks';
import type { ListedRequest, RequestListPage } from '../../store/requests.ts';
import { plural } from '../../util/text/plural.ts';
import { printable } from '../../util/text/printable.ts';
import { localTime } from '../rates.ts';
import type { FilterText } from '../read-filter.ts';
import { get, useFetched } from './fetching.ts';
import { Filters, isNarrowed } from './filters.tsx';
import { Alert, Code, fieldOf, OutcomeBadge, Place } from './parts.tsx';
import { listLink, requestLink, withQuery } from './route.ts';

const PAGE = 50;
const REFRESH_MS = 1500;
const STEPS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

/** `before` pages through the list. It is part of the URL, but it is not a filter. */
type Query = FilterText & { before?: string };

/** Asks only for what is new, so that a rare filter does not search the whole store each time. */
async function newest(query: Query, latest?: RequestListPage): Promise<RequestListPage> {
  const ask = (after?: number) => get<RequestListPage>(withQuery('requests', { ...query, after, limit: PAGE }));
  if (!latest) return ask();
  const { requests, next } = await ask(latest.next);
  if (requests.length === PAGE) return ask();
  return { requests: [...requests.reverse(), ...latest.requests].slice(0, PAGE), next };
}

function moveFocus(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const links = [...(event.currentTarget as HTMLElement).querySelectorAll('a')];
  links[links.indexOf(event.target as HTMLAnchorElement) + step]?.focus();
}

function Row({ request, filter }: { request: ListedRequest; filter: FilterText }) {
  const { requestId, at, model, label, outcome, attempts, faults } = request;
  const [fault] = faults;
  return (
    <li class="row request">
      <div>
        <OutcomeBadge outcome={outcome} />
        <div class="muted small">{plural(attempts, 'attempt')}</div>
      </div>
      <div>
        <div class="names">
          {fault && <Place {...fault} />}
          {fault && <Code code={fault.code} />}
          {faults.length > 1 && <span class="muted small">and {faults.length - 1} more</span>}
        </div>
        <a class="cover" href={requestLink(requestId, filter)}>
          {printable(fault?.message ?? requestId)}
        </a>
      </div>
      <div>
        {printable(model)}
        <div class="muted small">{printable(label ?? '')}</div>
      </div>
      <time class="muted small">{localTime(at)}</time>
    </li>
  );
}

function FindById() {
  function open(event: SubmitEvent) {
    event.preventDefault();
    location.assign(requestLink(fieldOf(event, 'id'), {}));
  }
  return (
    <form class="find" onSubmit={open}>
      <input name="id" aria-label="Request id" placeholder="Go to a request id" spellcheck={false} required />
    </form>
  );
}

export function RequestsPage({ filter: query }: { filter: Query }) {
  const { before, ...filter } = query;
  const [isPaused, setPaused] = useState(false);
  const paused = useRef(isPaused);
  paused.current = isPaused;
  const load = async (latest?: RequestListPage) =>
    latest && (before || paused.current) ? latest : newest(query, latest);
  const { data, error } = useFetched(listLink(query), load, REFRESH_MS);
  const older: Query = { ...filter, before: String(data?.requests[PAGE - 1]?.position ?? '') };
  return (
    <>
      <Filters filter={filter} linkTo={listLink} hasOutcome />
      <Alert message={error} />
      <section class="card">
        <div class="titled">
          <h1>
            Requests with a fault <small>newest first</small>
          </h1>
          <FindById />
          {before ? (
            <a href={listLink(filter)}>Back to the newest</a>
          ) : (
            <button type="button" class={isPaused ? 'live' : 'live on'} onClick={() => setPaused(!isPaused)}>
              {isPaused ? 'Paused: resume' : 'Live: pause'}
            </button>
          )}
        </div>
        {data?.requests.length === 0 && (
          <p class="muted">
            {isNarrowed(query) ? 'No stored request matches these filters.' : 'None so far.'} Valid requests are only
            counted, in the <a href="#/">overview</a>.
          </p>
        )}
        <ol class="rows" onKeyDown={moveFocus}>
          {data?.requests.map((request) => (
            <Row key={request.position} request={request} filter={filter} />
          ))}
        </ol>
        {older.before && (
          <a class="more" href={listLink(older)} onClick={() => scrollTo(0, 0)}>
            Older requests
          </a>
        )}
      </section>
    </>
  );
}
