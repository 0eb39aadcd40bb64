import type { ListedRequest } from '../../store/requests.ts';
import { plural } from '../../util/text/plural.ts';
import { printable } from '../../util/text/printable.ts';
import { localTime } from '../read-date.ts';
import type { FilterText } from '../read-filter.ts';
import { describeResult } from '../summary-text.ts';
import { Code, OutcomeBadge, Place } from './parts.tsx';
import { requestLink } from './route.ts';

export function RequestRow({ request, filter }: { request: ListedRequest; filter: FilterText }) {
  const { requestId, at, model, label, outcome, ending, attempts, faults, suspicions = [], error, cause } = request;
  const findings = [...faults, ...suspicions];
  const finding = findings.find(({ code }) => code === filter.fault) ?? findings[0];
  return (
    <li class="row request">
      <div>
        <OutcomeBadge outcome={outcome} ending={ending} />
        <div class="muted small">{plural(attempts, 'attempt')}</div>
      </div>
      <div>
        <div class="names">
          {error && <span class="code">{error}</span>}
          {finding && <Place {...finding} />}
          {finding && <Code code={finding.code} isSuspicion={suspicions.includes(finding)} />}
          {findings.length > 1 && <span class="muted small">and {findings.length - 1} more</span>}
          <span class="muted small">{describeResult(request)}</span>
        </div>
        <a class="cover" href={requestLink(requestId, filter)}>
          {printable(cause ?? finding?.message ?? requestId)}
        </a>
      </div>
      <div>
        {printable(model)}
        <div class="muted small">{printable(label ?? '')}</div>
      </div>
      <time class="muted small">{localTime(at)}</time>
    </li>
  );
}
