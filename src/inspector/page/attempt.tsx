import prettyMs from 'pretty-ms';
import { plural } from '../../util/text/plural.ts';
import { printable, printableLines } from '../../util/text/printable.ts';
import type { AttemptView } from '../attempt-view.ts';
import { Call, FindingList, Listing } from './call.tsx';
import { Expandable } from './parts.tsx';

function Header({ attempt, strategy, verdict, delivered, handedBack, error, ms, usage, requests }: AttemptView) {
  const cost = [
    prettyMs(ms),
    usage && plural(usage.input + usage.output, 'token'),
    requests && plural(requests, 'request'),
  ];
  return (
    <header class="names">
      <h2>
        Attempt {attempt}
        {strategy && <small> by {strategy}</small>}
      </h2>
      <span class={`badge ${verdict}`}>{verdict === 'none' ? error : verdict}</span>
      {(handedBack || delivered) && <span class="badge">{handedBack ? 'handed back' : 'delivered'}</span>}
      <span class="muted small cost">{cost.filter(Boolean).join(' · ')}</span>
    </header>
  );
}

function Repair({ attempt, repair }: Pick<AttemptView, 'attempt' | 'repair'>) {
  if (!repair) return null;
  const title = (
    <strong>
      {repair.applied ? 'Repaired and delivered' : '--repair would have fixed this'}{' '}
      <small>{repair.steps.join(', ')}</small>
    </strong>
  );
  return (
    <section>
      <Expandable name={`repair ${attempt}`} title={title} isOpen={repair.applied}>
        {repair.calls.map((call, index) => (
          <Call id={`repair ${attempt} ${index}`} call={{ ...call, arguments: undefined }} />
        ))}
      </Expandable>
    </section>
  );
}

export function Attempt(view: AttemptView) {
  const { attempt, verdict, calls, notes, text, inReasoning, feedback } = view;
  return (
    <article class={`card attempt ${verdict}`}>
      <Header {...view} />
      <FindingList {...view} />
      {verdict === 'valid' && calls.length === 0 && <p class="muted">A plain answer. Its text is not kept.</p>}
      {notes.map((note) => (
        <p class="remark">{printable(note)}</p>
      ))}
      {calls.map((call, index) => (
        <Call id={`call ${attempt} ${index}`} call={call} />
      ))}
      {text && (
        <figure>
          <figcaption>{inReasoning ? 'Reasoning' : 'Text'}</figcaption>
          <Listing lines={text} />
        </figure>
      )}
      {feedback.length > 0 && (
        <section>
          <h3>Feedback to the model</h3>
          {feedback.map((told) => (
            <pre class="told">{printableLines(told)}</pre>
          ))}
        </section>
      )}
      <Repair {...view} />
    </article>
  );
}
