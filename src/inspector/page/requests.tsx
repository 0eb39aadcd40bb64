import { useRef } from 'preact/hooks';
import type { ListReply } from '../api.ts';
import type { FilterText } from '../read-filter.ts';
import { get, useFetched } from './fetching.ts';
import { Filters, isNarrowed } from './filters.tsx';
import { useToggle } from './memory.ts';
import { Alert, fieldOf, Loading } from './parts.tsx';
import { RequestRow } from './request-row.tsx';
import { apiPath, listLink, requestLink } from './route.ts';
import { useSteady } from './steady.ts';

const PAGE = 50;
const REFRESH_MS = 1500;
const STEPS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

/** `before` pages through the list. It is part of the URL, but it is not a filter. */
type Query = FilterText & { before?: string };

/** Asks only for what is new, so that a rare filter does not search the whole store each time. */
async function newest(query: Query, latest?: ListReply): Promise<ListReply> {
  const ask = (after?: number) => get<ListReply>(apiPath('requests', { ...query, after, limit: PAGE }));
  if (!latest) return ask();
  const page = await ask(latest.next);
  if (page.requests.length === PAGE) return ask();
  return { ...page, requests: [...page.requests.reverse(), ...latest.requests].slice(0, PAGE) };
}

function moveFocus(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const links = [...(event.currentTarget as HTMLElement).querySelectorAll('a')];
  links[links.indexOf(event.target as HTMLAnchorElement) + step]?.focus();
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

function Empty({ data, query }: { data: ListReply; query: Query }) {
  if (data.failure) return null;
  if (data.hasUnwritten && !isNarrowed(query)) return <Loading />;
  return (
    <p class="muted">
      {isNarrowed(query) ? 'No stored request matches these filters.' : 'None so far.'} Valid requests are only counted,
      in the <a href="#/">overview</a>.
    </p>
  );
}

function List({ query }: { query: Query }) {
  const { before, ...filter } = query;
  const [isPaused, setPaused] = useToggle('paused');
  const paused = useRef(isPaused);
  paused.current = isPaused;
  // Rows from an earlier visit may have left the period or the store, so they are not added to.
  const isCurrent = useRef(false);
  async function load(latest?: ListReply): Promise<ListReply> {
    if (latest && (before || paused.current)) return latest;
    const page = await newest(query, isCurrent.current ? latest : undefined);
    isCurrent.current = true;
    return page;
  }
  const { data, error } = useFetched(listLink(query), load, REFRESH_MS);
  const { rows, waiting, pointer } = useSteady(data?.requests ?? [], ({ position }) => `${position}`);
  const older: Query = { ...filter, before: String(rows[PAGE - 1]?.position ?? '') };
  const olderLink = older.before && (
    <a class="more" href={listLink(older)}>
      Older requests
    </a>
  );
  return (
    <>
      <Alert message={error ?? data?.failure} />
      <section class="card">
        <div class="titled">
          <h1>
            {filter.conversation ? 'One conversation' : 'Requests that went wrong'}{' '}
            <small>{filter.conversation ? 'oldest first, without its valid requests' : 'newest first'}</small>
          </h1>
          <FindById />
          {before ? (
            <a href={listLink(filter)}>Back to the newest</a>
          ) : (
            <button type="button" class={isPaused ? 'live' : 'live on'} onClick={() => setPaused(!isPaused)}>
              {isPaused ? 'Paused: resume' : waiting > 0 ? `${waiting} new: pause` : 'Live: pause'}
            </button>
          )}
        </div>
        {!error && (data ? rows.length === 0 && <Empty data={data} query={query} /> : <Loading />)}
        {filter.conversation && olderLink}
        <ol class="rows" onKeyDown={moveFocus} {...pointer}>
          {(filter.conversation ? rows.toReversed() : rows).map((request) => (
            <RequestRow key={request.position} request={request} filter={filter} />
          ))}
        </ol>
        {!filter.conversation && olderLink}
      </section>
    </>
  );
}

export function RequestsPage({ filter: query }: { filter: Query }) {
  const { before: _, ...filter } = query;
  return (
    <>
      <Filters filter={filter} linkTo={listLink} isList />
      <List key={listLink(query)} query={query} />
    </>
  );
}
