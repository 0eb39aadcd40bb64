import prettyMs from 'pretty-ms';
import { plural } from '../../util/text/plural.ts';
import { printable, printableLines } from '../../util/text/printable.ts';
import type { ListingLine } from '../listing.ts';
import type { AttemptView, CallView, FaultView } from '../request-view.ts';
import { Code } from './parts.tsx';

function Value({ value, tone, absent }: ListingLine) {
  const text = absent ? <i>{printable(value)}</i> : printable(value);
  return tone ? <mark>{text}</mark> : text;
}

const Listing = ({ lines }: { lines: ListingLine[] }) => (
  <pre class="listing">
    {lines.map((line) => (
      <span class={`line ${line.tone ?? ''}`}>
        {printable(line.before)}
        <Value {...line} />
        {printable(line.after)}
        {line.note && !line.absent && <span class="note">{printable(line.note)}</span>}
      </span>
    ))}
  </pre>
);

const Fault = ({ code, message, ignored }: FaultView) => (
  <p class={ignored ? 'fault ignored' : 'fault'}>
    <Code code={code} /> {printable(message)} {ignored && '(ignored, as the settings ask)'}
  </p>
);

function Call({ name, declared, clipped, lines, faults, arguments: written }: CallView) {
  const schemas = faults.flatMap(({ schema }) => schema ?? []);
  return (
    <div class="call">
      <h3>
        <code>{printable(name)}</code> {!declared && <span class="badge rejected">not declared</span>}
      </h3>
      {faults.map((fault) => (
        <Fault {...fault} />
      ))}
      <div class="beside">
        <figure>
          <figcaption>Arguments{clipped && ', too long to keep whole'}</figcaption>
          {lines ? <Listing lines={lines} /> : <p class="muted">They were not kept.</p>}
        </figure>
        {schemas.length > 0 && (
          <div>
            {schemas.map((schema) => (
              <figure>
                <figcaption>
                  Schema <code>#{printable(schema.path)}</code>
                </figcaption>
                <Listing lines={schema.lines} />
              </figure>
            ))}
          </div>
        )}
      </div>
      {written && (
        <details>
          <summary>Exact text</summary>
          <pre class="told">{printableLines(written)}</pre>
        </details>
      )}
    </div>
  );
}

export function Attempt({
  attempt,
  verdict,
  delivered,
  error,
  ms,
  usage,
  calls,
  text,
  faults,
  repair,
  feedback,
}: AttemptView) {
  return (
    <article class={`card attempt ${verdict}`}>
      <header class="names">
        <h2>Attempt {attempt}</h2>
        <span class={`badge ${verdict}`}>{verdict === 'none' ? error : verdict}</span>
        {delivered && <span class="badge">delivered</span>}
        <span class="muted small cost">
          {prettyMs(ms)}
          {usage && ` · ${plural(usage.input + usage.output, 'token')}`}
        </span>
      </header>
      {faults.map((fault) => (
        <Fault {...fault} />
      ))}
      {calls.map((call) => (
        <Call {...call} />
      ))}
      {verdict === 'valid' && calls.length === 0 && <p class="muted">A plain answer. Its text is not kept.</p>}
      {text && (
        <figure>
          <figcaption>Text</figcaption>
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
      {repair && (
        <section>
          <details open={repair.applied}>
            <summary class="strong">
              {repair.applied ? 'Repaired and delivered' : '--repair would have fixed this'}{' '}
              <small>{repair.steps.join(', ')}</small>
            </summary>
            {repair.calls.map((call) => (
              <Call {...call} arguments={undefined} />
            ))}
          </details>
        </section>
      )}
    </article>
  );
}
