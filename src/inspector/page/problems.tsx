import { FAULTS } from '../../core/fault.ts';
import type { FaultPattern } from '../../store/overview.ts';
import { OTHER } from '../../util/label-values.ts';
import { formatCount, plural } from '../../util/text/plural.ts';
import { printable } from '../../util/text/printable.ts';
import { describeRemedies, ratesOf } from '../rates.ts';
import type { FilterText } from '../read-filter.ts';
import { Code, Meter, Place, rateText, useFirst } from './parts.tsx';
import { listLink, requestLink } from './route.ts';

/**
 * A placeholder such as `(other)` stands for many names and matches no stored request, so it is not used as a filter.
 */
const exact = (name: string): string => (name === OTHER ? '' : name);

function Row({ problem, filter }: { problem: FaultPattern; filter: FilterText }) {
  const { model, tool, code, path, faulty, replies, example } = problem;
  const { faultRate, retryRate } = ratesOf(problem);
  const cases = { ...filter, model: exact(model), tool: exact(tool), fault: code, path: exact(path) };
  const [remedy, ...otherRemedies] = describeRemedies(problem);
  return (
    <li class="row problem">
      <div>
        <div class="names">
          <strong>{printable(model)}</strong>
          <Place tool={tool} path={path} />
          <Code code={code} />
        </div>
        <a class="cover" href={example ? requestLink(example.requestId, cases) : listLink(cases)}>
          {printable(example?.message ?? FAULTS[code])}
        </a>
      </div>
      <div>
        <div>
          <strong>{rateText(faultRate)}</strong> of {plural(replies, 'reply', 'replies')}
        </div>
        <Meter rate={faultRate} tone="bad" />
        <a class="above small" href={listLink(cases)}>
          {faulty === 1 ? 'See the case' : `See all ${formatCount(faulty)}`}
        </a>
      </div>
      <div>
        <div class="sentence">{remedy}</div>
        {retryRate && <Meter rate={retryRate} tone="good" />}
        <div class="muted small">{otherRemedies.join(' · ')}</div>
      </div>
    </li>
  );
}

export function Problems({ problems, filter }: { problems: FaultPattern[]; filter: FilterText }) {
  const [shown, more] = useFirst(problems, 5);
  return (
    <section class="card">
      <h2>
        What goes wrong <small>by model, tool and argument, most frequent first</small>
      </h2>
      {problems.length === 0 && <p class="muted">No first attempt had a fault.</p>}
      <ol class="rows">
        {shown.map((problem) => (
          <Row
            key={[problem.model, problem.tool, problem.code, problem.path].join('\0')}
            problem={problem}
            filter={filter}
          />
        ))}
      </ol>
      {more}
    </section>
  );
}
