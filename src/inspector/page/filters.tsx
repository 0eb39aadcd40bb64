import { OUTCOMES } from '../../core/events.ts';
import { FAULTS } from '../../core/fault.ts';
import type { NamedCounts } from '../../store/overview.ts';
import { printable } from '../../util/text/printable.ts';
import type { OverviewReply } from '../api.ts';
import { localTime } from '../rates.ts';
import type { FilterText } from '../read-filter.ts';
import { get, useFetched } from './fetching.ts';

const PERIODS = { '1h': '1 hour', '24h': '24 hours', '7d': '7 days', '': 'All' };

export const isNarrowed = (filter: FilterText): boolean => Object.values(filter).some(Boolean);

const namesOf = (rows: NamedCounts[] = []): string[] => rows.map(({ name }) => name).sort();

const describeTime = (text: string): string =>
  /^\d{4}-/.test(text) ? localTime(Date.parse(text)).slice(0, 16) : `${text} ago`;

interface Props {
  filter: FilterText;
  linkTo(filter: FilterText): string;
  hasOutcome?: boolean;
}

export function Filters({ filter, linkTo, hasOutcome }: Props) {
  const { data: known } = useFetched('names', () => get<OverviewReply>('overview'), 15_000);
  const { since = '', until, path } = filter;
  const isCustom = Boolean(until) || !Object.hasOwn(PERIODS, since);
  const choices = {
    model: namesOf(known?.models),
    label: namesOf(known?.labels),
    tool: namesOf(known?.tools),
    fault: Object.keys(FAULTS),
    ...(hasOutcome && { outcome: OUTCOMES.filter((outcome) => outcome !== 'passed') }),
  };
  const chip = (text: string, without: FilterText) => (
    <a class="chip" href={linkTo({ ...filter, ...without })} aria-label={`Remove the filter ${text}`}>
      {text} ×
    </a>
  );
  return (
    <search class="filters">
      <div class="segments">
        {Object.entries(PERIODS).map(([period, title]) => (
          <a
            key={period}
            href={linkTo({ ...filter, since: period, until: '' })}
            aria-current={!isCustom && period === since}
          >
            {title}
          </a>
        ))}
      </div>
      {Object.entries(choices).map(([name, options]) => {
        const chosen = filter[name as keyof FilterText] ?? '';
        return (
          <select
            key={name}
            aria-label={name}
            class={chosen && 'set'}
            value={chosen}
            onChange={({ currentTarget }) => location.assign(linkTo({ ...filter, [name]: currentTarget.value }))}
          >
            {[...new Set(['', ...options, chosen])].map((option) => (
              <option key={option} value={option}>
                {option ? printable(option) : `Any ${name}`}
              </option>
            ))}
          </select>
        );
      })}
      {path && chip(printable(path), { path: '' })}
      {isCustom &&
        chip(`${since ? describeTime(since) : 'The start'} to ${until ? describeTime(until) : 'now'}`, {
          since: '',
          until: '',
        })}
      {isNarrowed(filter) && <a href={linkTo({})}>Clear</a>}
    </search>
  );
}
