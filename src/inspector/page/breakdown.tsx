import { UNDECLARED } from '../../store/names.ts';
import type { NamedCounts } from '../../store/overview.ts';
import { formatCount } from '../../util/text/plural.ts';
import { printable } from '../../util/text/printable.ts';
import { ratesOf } from '../rates.ts';
import type { FilterText } from '../read-filter.ts';
import { Meter, rateText, useFirst } from './parts.tsx';
import { overviewLink } from './route.ts';

interface Props {
  by: 'model' | 'label' | 'tool' | 'fault';
  rows: NamedCounts[];
  filter: FilterText;
}

export function Breakdown({ by, rows, filter }: Props) {
  const [shown, more] = useFirst(rows, 6);
  if (rows.length === 0) return null;
  // Every call of an undeclared tool is a fault, so that row would dwarf the others.
  const rates = shown.map((row) => (row.name === UNDECLARED ? 0 : (ratesOf(row).faultRate?.rate ?? 0)));
  const full = Math.min(1, Math.max(0.01, 1.25 * Math.max(...rates)));
  return (
    <section class="card">
      <table aria-label={`By ${by}`}>
        <thead>
          <tr>
            <th class="sentence">{by}</th>
            <th>Faulty</th>
            <th class="wide">Replies</th>
            <th colSpan={2} class="rate">
              Fault rate
            </th>
            <th>Recovered</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => {
            const { faultRate, recoveryRate } = ratesOf(row);
            return (
              <tr key={row.name}>
                <th scope="row">
                  <a href={overviewLink({ ...filter, [by]: row.name })}>{printable(row.name)}</a>
                </th>
                <td>{formatCount(row.faulty)}</td>
                <td class="wide">{formatCount(row.replies)}</td>
                <td>{rateText(faultRate)}</td>
                <td class="bar">
                  <Meter rate={faultRate} full={full} tone="bad" />
                </td>
                <td>{rateText(recoveryRate)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {more}
    </section>
  );
}
