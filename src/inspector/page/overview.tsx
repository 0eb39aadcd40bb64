import prettyMs from 'pretty-ms';
import { NONE } from '../../store/names.ts';
import { describeInterval, share } from '../../util/statistics.ts';
import { formatCount, plural } from '../../util/text/plural.ts';
import type { OverviewReply } from '../api.ts';
import { atMost, describeFailures, describePeriod, describeRemedies, describeWidening, ratesOf } from '../rates.ts';
import { readDate } from '../read-date.ts';
import type { FilterText } from '../read-filter.ts';
import { Breakdown } from './breakdown.tsx';
import { Chart } from './chart.tsx';
import { CountTables } from './count-tables.tsx';
import { get, useFetched } from './fetching.ts';
import { Filters, isNarrowed } from './filters.tsx';
import { Alert, FirstRequest, Loading, rateText } from './parts.tsx';
import { Problems } from './problems.tsx';
import { apiPath, listLink, overviewLink } from './route.ts';

interface Props {
  overview: OverviewReply;
  filter: FilterText;
}

const REFRESH_MS = 3000;

function Tiles({ total, failures }: OverviewReply) {
  const { faultRate, fixRate, noCallRate } = ratesOf(total);
  const suspected = total.suspected > 0 ? ` · ${formatCount(total.suspected)} more only suspected` : '';
  const tiles = [
    [
      'Requests',
      formatCount(total.requests),
      [...(noCallRate ? [`${rateText(noCallRate)} made no call`] : []), ...describeFailures(failures)].join(' · '),
    ],
    [
      'Faulty first attempts',
      rateText(faultRate),
      faultRate &&
        `${formatCount(total.faulty)} of ${formatCount(total.replies)} · 95% interval ${describeInterval(faultRate)}${suspected}`,
    ],
    ['Fixed: ended in a call', atMost(total) + rateText(fixRate), describeRemedies(total).join(' · ')],
    [
      'Tokens on retries',
      rateText(share(total.retryTokens, total.tokens)),
      `${plural(total.retryTokens, 'token')} · ${prettyMs(total.retryMs, { unitCount: 2 })}`,
    ],
  ];
  return (
    <dl class="tiles">
      {tiles.map(([title, figure, detail]) => (
        <div class="card" key={title}>
          <dt>{title}</dt>
          <dd class="figure">{figure}</dd>
          <dd class="muted">{detail}</dd>
        </div>
      ))}
    </dl>
  );
}

const between = (filter: FilterText, from: number, to: number): FilterText => ({
  ...filter,
  since: new Date(from).toISOString(),
  until: new Date(to).toISOString(),
});

function OverviewReport({ overview, filter }: Props) {
  const widening = describeWidening(overview, {
    since: readDate(filter.since ?? ''),
    until: readDate(filter.until ?? ''),
  });
  // A link to the cases behind a figure asks for the time that the figure covers.
  const counted = widening ? between(filter, overview.since, overview.until) : filter;
  const step = prettyMs(overview.span, { verbose: true }).replace(/^1 /, '');
  return (
    <>
      {widening && <p class="remark">{widening}</p>}
      <Tiles {...overview} />
      <section class="card">
        <h2>
          Fault rate{' '}
          <small>
            for each {step}, {describePeriod(overview)}; drag to zoom
          </small>
        </h2>
        <Chart
          overview={overview}
          hasStart={Boolean(filter.since)}
          onSelect={(from, to) => location.assign(overviewLink(between(filter, from, to)))}
        />
      </section>
      <Problems overview={overview} filter={counted} />
      <div class="breakdowns">
        <CountTables overview={overview} filter={counted} />
        <Breakdown by="tool" rows={overview.tools} filter={filter} />
        <Breakdown by="fault" rows={overview.faults} filter={filter} />
        <Breakdown by="model" rows={overview.models} filter={filter} />
        <Breakdown by="label" rows={overview.labels} filter={filter} />
        {overview.agents.some(({ name }) => name !== NONE) && (
          <Breakdown by="agent" rows={overview.agents} filter={filter} />
        )}
      </div>
    </>
  );
}

function NothingCounted({ overview, filter }: Props) {
  if (overview.isOnlyListed)
    return (
      <p class="card notice">
        Nothing is counted under these names: an invented tool counts as (undeclared), a name past the limits as
        (other), and a retry's calls not at all. <a href={listLink(filter)}>See the stored requests that match</a>
      </p>
    );
  if (overview.failure) return null;
  if (isNarrowed(filter)) return <p class="card notice">No request matches these filters.</p>;
  return overview.hasUnwritten ? <Loading /> : <FirstRequest />;
}

export function OverviewPage({ filter }: { filter: FilterText }) {
  const path = apiPath('overview', filter);
  const { data, error } = useFetched(path, () => get<OverviewReply>(path), REFRESH_MS);
  const hasCounts = data && data.total.requests > 0;
  return (
    <>
      <h1 class="unseen">Overview</h1>
      <Filters filter={filter} linkTo={overviewLink} counted={hasCounts ? data : undefined} />
      <Alert message={error ?? data?.failure} />
      {hasCounts && <OverviewReport key={path} overview={data} filter={filter} />}
      {data && !hasCounts && !error && <NothingCounted overview={data} filter={filter} />}
      {!data && !error && <Loading />}
    </>
  );
}
