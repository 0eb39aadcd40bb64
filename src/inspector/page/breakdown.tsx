import { UNDECLARED } from '../../store/names.ts';
import type { NamedCounts } from '../../store/overview.ts';
import { formatCount } from '../../util/text/plural.ts';
import { printable } from '../../util/text/printable.ts';
import { atMost, ratesOf } from '../rates.ts';
import type { FilterText } from '../read-filter.ts';
import { Meter, rateText, useFirst } from './parts.tsx';
import { overviewLink } from './route.ts';
import { useSteady } from './steady.ts';

interface Props {
  by: 'model' | 'label' | 'agent' | 'tool' | 'fault';
  rows: NamedCounts[];
  filter: FilterText;
}

export function Breakdown({ by, rows, filter }: Props) {
  const steady = useSteady(rows, ({ name }) => name);
  const [shown, more] = useFirst(by, steady.rows, 6);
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
            <th>Fixed</th>
          </tr>
        </thead>
        <tbody {...steady.pointer}>
          {shown.map((row) => {
            const { faultRate, fixRate } = ratesOf(row);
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
                <td>{atMost(row) + rateText(fixRate)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {more}
    </section>
  );
}
