import { render } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { enterUrl } from './memory.ts';
import { OverviewPage } from './overview.tsx';
import { RequestPage } from './request.tsx';
import { RequestsPage } from './requests.tsx';
import { listLink, overviewLink, type Route, readRoute } from './route.ts';
import { SignIn } from './sign-in.tsx';
import { getToken, shareTokenBetweenTabs, takeTokenFromLink } from './token.ts';

const TITLES = { overview: 'Overview', requests: 'Requests', request: 'Request' };

function View({ view, id, filter }: Route) {
  if (view === 'request') return <RequestPage key={id} id={id} filter={filter} />;
  return view === 'requests' ? <RequestsPage filter={filter} /> : <OverviewPage filter={filter} />;
}

const readPlace = () => ({ route: readRoute(), top: enterUrl(), token: getToken() });

function App() {
  const [{ route, top, token }, setPlace] = useState(readPlace);
  const [wasRefused, setRefused] = useState(false);
  const main = useRef<HTMLElement>(null);
  const { view, id, filter } = route;

  // The views load in their own effects, and these listeners must be there before a token is refused.
  useLayoutEffect(() => {
    const update = () => setPlace(readPlace());
    for (const event of ['hashchange', 'token']) addEventListener(event, update);
    addEventListener('refused', () => setRefused(true));
    update();
  }, []);

  useEffect(() => {
    document.title = `${TITLES[view]} ${id} · callsieve`;
    // As after loading a page, the keyboard starts at the top of the new view.
    if (token) main.current?.focus({ preventScroll: true });
  }, [view, id, token]);

  useLayoutEffect(() => scrollTo(0, top), [route]);

  return (
    <>
      <header class="top">
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" width="24" height="24" />
          callsieve
        </a>
        {token && (
          <nav aria-label="Views">
            <a href={overviewLink(filter)} aria-current={view === 'overview' ? 'page' : undefined}>
              Overview
            </a>
            <a href={listLink(filter)} aria-current={view === 'overview' ? undefined : 'page'}>
              Requests
            </a>
          </nav>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        {token ? <View key={token} {...route} /> : <SignIn wasRefused={wasRefused} />}
      </main>
    </>
  );
}

// The browser would restore the place before the view is drawn.
history.scrollRestoration = 'manual';
addEventListener('hashchange', takeTokenFromLink);
takeTokenFromLink();
shareTokenBetweenTabs();
render(<App />, document.body);
