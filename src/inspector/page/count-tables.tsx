// The overview's tables that are not fault rates.
import type { ComponentChildren } from 'preact';
import type { Overview } from '../../store/overview.ts';
import { share } from '../../util/statistics.ts';
import { formatCount } from '../../util/text/plural.ts';
import { printable } from '../../util/text/printable.ts';
import { causeOf } from '../rates.ts';
import type { FilterText } from '../read-filter.ts';
import { rateText, useFirst } from './parts.tsx';
import { listLink, requestLink } from './route.ts';

interface Row {
  name: string;
  link?: string;
  detail?: string;
  cells: ComponentChildren[];
}

function CountTable({ head: [title = '', ...head], rows }: { head: string[]; rows: Row[] }) {
  const [shown, more] = useFirst(title, rows, 6);
  if (rows.length === 0) return null;
  return (
    <section class="card">
      <table class="counts" aria-label={title}>
        <thead>
          <tr>
            {[title, ...head].map((text) => (
              <th key={text}>{text}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map(({ name, link, detail, cells }) => (
            <tr key={name}>
              <th scope="row">
                {link ? <a href={link}>{printable(name)}</a> : printable(name)}
                {detail && <div class="muted small">{printable(detail)}</div>}
              </th>
              {cells.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </section>
  );
}

const ended = (of: number, ...counts: number[]) => [
  formatCount(of),
  ...counts.map((count) => (
    <>
      {formatCount(count)} <span class="muted small">({rateText(share(count, of))})</span>
    </>
  )),
];

export function CountTables({ overview, filter }: { overview: Overview; filter: FilterText }) {
  const { strategies, failures, suspicions, invented } = overview;
  return (
    <>
      <CountTable
        head={['Strategy', 'Tried', 'Ended in a call', 'In an answer']}
        rows={strategies.map(({ name, tried, calls, answers }) => ({ name, cells: ended(tried, calls, answers) }))}
      />
      <CountTable
        head={['Why requests failed', 'Requests']}
        rows={failures.map((failure) => ({
          name: failure.error ?? 'unknown',
          link: failure.example && requestLink(failure.example.requestId, { ...filter, outcome: 'failed' }),
          detail: causeOf(failure),
          cells: [formatCount(failure.requests)],
        }))}
      />
      <CountTable
        head={['Suspicion', 'Replies', 'Replaced by a call', 'By an answer']}
        rows={suspicions.map(({ name, suspected, suspectedToCall, suspectedToAnswer }) => ({
          name,
          link: listLink({ ...filter, fault: name }),
          cells: ended(suspected, suspectedToCall, suspectedToAnswer),
        }))}
      />
      <CountTable
        head={['Invented name', 'Requests']}
        rows={invented.map(({ name, requests }) => ({
          name,
          link: listLink({ ...filter, tool: name }),
          cells: [formatCount(requests)],
        }))}
      />
    </>
  );
}
