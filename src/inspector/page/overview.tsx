import prettyMs from 'pretty-ms';
import type { Counts } from '../../store/counts.ts';
import { describeInterval, share } from '../../util/statistics.ts';
import { formatCount, plural } from '../../util/text/plural.ts';
import type { OverviewReply } from '../api.ts';
import { ratesOf } from '../rates.ts';
import type { FilterText } from '../read-filter.ts';
import { Breakdown } from './breakdown.tsx';
import { Chart } from './chart.tsx';
import { get, useFetched } from './fetching.ts';
import { Filters, isNarrowed } from './filters.tsx';
import { Alert, FirstRequest, rateText } from './parts.tsx';
import { Problems } from './problems.tsx';
import { overviewLink, withQuery } from './route.ts';

const REFRESH_MS = 3000;

function Tiles({ total }: { total: Counts }) {
  const { faultRate, recoveryRate, noCallRate } = ratesOf(total);
  const unjudged = total.requests - total.replies;
  const lost = total.exhausted + total.refused;
  const tiles = [
    [
      'Requests',
      formatCount(total.requests),
      `${rateText(noCallRate)} made no call${unjudged ? ` · ${formatCount(unjudged)} failed` : ''}`,
    ],
    [
      'Faulty first attempts',
      rateText(faultRate),
      faultRate &&
        `${formatCount(total.faulty)} of ${formatCount(total.replies)} · 95% interval ${describeInterval(faultRate)}`,
    ],
    [
      'Recovered',
      rateText(recoveryRate),
      `${formatCount(total.retried)} by retry · ${formatCount(total.repaired)} by repair · ${formatCount(lost)} did not`,
    ],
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

function OverviewReport({ overview, filter }: { overview: OverviewReply; filter: FilterText }) {
  const zoom = (from: number, to: number) =>
    location.assign(
      overviewLink({ ...filter, since: new Date(from).toISOString(), until: new Date(to).toISOString() }),
    );
  return (
    <>
      <Tiles total={overview.total} />
      <section class="card">
        <h2>
          Fault rate{' '}
          <small>for each {prettyMs(overview.span, { verbose: true }).replace(/^1 /, '')}; drag to zoom</small>
        </h2>
        <Chart overview={overview} onSelect={zoom} />
      </section>
      <Problems problems={overview.problems} filter={filter} />
      <div class="breakdowns">
        <Breakdown by="tool" rows={overview.tools} filter={filter} />
        <Breakdown by="fault" rows={overview.faults} filter={filter} />
        <Breakdown by="model" rows={overview.models} filter={filter} />
        <Breakdown by="label" rows={overview.labels} filter={filter} />
      </div>
    </>
  );
}

export function OverviewPage({ filter }: { filter: FilterText }) {
  const path = withQuery('overview', filter);
  const { data, error } = useFetched(path, () => get<OverviewReply>(path), REFRESH_MS);
  const nothing = isNarrowed(filter) ? <p class="card notice">No request matches these filters.</p> : <FirstRequest />;
  return (
    <>
      <h1 class="unseen">Overview</h1>
      <Filters filter={filter} linkTo={overviewLink} />
      <Alert message={error ?? data?.failure} />
      {data && (data.total.requests > 0 ? <OverviewReport overview={data} filter={filter} /> : nothing)}
    </>
  );
}
