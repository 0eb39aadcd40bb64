import { ENDINGS, OUTCOMES } from '../../core/events.ts';
import { FAULTS } from '../../core/fault.ts';
import { NONE } from '../../store/names.ts';
import type { NamedCounts } from '../../store/overview.ts';
import type { Period } from '../../store/period.ts';
import { printable } from '../../util/text/printable.ts';
import type { OverviewReply } from '../api.ts';
import { describePeriod } from '../rates.ts';
import { localTime, readDate } from '../read-date.ts';
import type { FilterText } from '../read-filter.ts';
import { get, useFetched } from './fetching.ts';

const PERIODS = [
  { title: '1 hour', since: '1h', until: '' },
  { title: '24 hours', since: '24h', until: '' },
  { title: 'Yesterday', since: 'yesterday', until: 'today' },
  { title: '7 days', since: '7d', until: '' },
  { title: 'All', since: '', until: '' },
];

export const isNarrowed = (filter: FilterText): boolean => Object.values(filter).some(Boolean);

const namesOf = (rows: NamedCounts[] = []): string[] => rows.map(({ name }) => name).sort();

function describeTime(text: string): string {
  const time = readDate(text);
  return time === undefined ? `${text.replace(/ ?ago$/, '')} ago` : localTime(time).slice(0, 16);
}

interface Props {
  filter: FilterText;
  linkTo(filter: FilterText): string;
  isList?: boolean;
  /** The period that the figures cover, which may be wider than the filter's. */
  counted?: Period;
}

export function Filters({ filter, linkTo, isList, counted }: Props) {
  const { data: known } = useFetched('names', () => get<OverviewReply>('overview'), 15_000);
  const { since = '', until = '', path, conversation } = filter;
  const preset = PERIODS.find((period) => period.since === since && period.until === until);
  const asked = `${since ? describeTime(since) : 'The start'} to ${until ? describeTime(until) : 'now'}`;
  const hasAgents = filter.agent || known?.agents.some(({ name }) => name !== NONE);
  const choices = {
    model: namesOf(known?.models),
    label: namesOf(known?.labels),
    ...(hasAgents && { agent: namesOf(known?.agents) }),
    tool: namesOf(known?.tools),
    fault: Object.keys(FAULTS),
    ...(isList && { outcome: OUTCOMES, ending: ENDINGS }),
  };
  const chip = (text: string, without: FilterText) => (
    <a class="chip" href={linkTo({ ...filter, ...without })} aria-label={`Remove the filter ${text}`}>
      {text} ×
    </a>
  );
  return (
    <search class="filters">
      <div class="segments">
        {PERIODS.map(({ title, ...period }) => (
          <a key={title} href={linkTo({ ...filter, ...period })} aria-current={title === preset?.title}>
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
      {conversation && chip(`Conversation ${printable(conversation)}`, { conversation: '' })}
      {!preset && chip(counted ? describePeriod(counted) : asked, { since: '', until: '' })}
      {isNarrowed(filter) && <a href={linkTo({})}>Clear</a>}
    </search>
  );
}
