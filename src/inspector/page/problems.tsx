import { FAULTS } from '../../core/fault.ts';
import type { FaultPattern, Overview } from '../../store/overview.ts';
import { OTHER } from '../../util/label-values.ts';
import { formatCount, plural } from '../../util/text/plural.ts';
import { printable } from '../../util/text/printable.ts';
import { atMost, describeRemedies, ratesOf } from '../rates.ts';
import type { FilterText } from '../read-filter.ts';
import { Code, Meter, Place, rateText, useFirst } from './parts.tsx';
import { listLink, requestLink } from './route.ts';
import { useSteady } from './steady.ts';

/**
 * A placeholder such as `(other)` stands for many names and matches no stored request, so it is not used as a filter.
 */
const exact = (name: string): string => (name === OTHER ? '' : name);

function Row({ problem, filter }: { problem: FaultPattern; filter: FilterText }) {
  const { model, tool, code, path, faulty, replies, example } = problem;
  const { faultRate, fixRate } = ratesOf(problem);
  const cases = { ...filter, model: exact(model), tool: exact(tool), fault: code, path: exact(path) };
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
        {fixRate && (
          <div>
            <strong>{atMost(problem) + rateText(fixRate)}</strong> ended in a call
            <Meter rate={fixRate} tone="good" />
          </div>
        )}
        <div class="muted small">{describeRemedies(problem).join(' · ')}</div>
      </div>
    </li>
  );
}

const keyOf = ({ model, tool, code, path }: FaultPattern): string => [model, tool, code, path].join('\0');

export function Problems({ overview, filter }: { overview: Overview; filter: FilterText }) {
  const { problems, problemCount } = overview;
  const { rows, pointer } = useSteady(problems, keyOf);
  const [shown, more] = useFirst('problems', rows, 5);
  return (
    <section class="card">
      <h2>
        What goes wrong <small>by model, tool and argument, most frequent first</small>
      </h2>
      {problems.length === 0 && <p class="muted">No first attempt had a fault.</p>}
      <ol class="rows" {...pointer}>
        {shown.map((problem) => (
          <Row key={keyOf(problem)} problem={problem} filter={filter} />
        ))}
      </ol>
      {more}
      {problemCount > problems.length && (
        <p class="muted small">
          These are the {problems.length} most frequent of {formatCount(problemCount)}. Choose a model, tool or fault to
          see the others.
        </p>
      )}
    </section>
  );
}
