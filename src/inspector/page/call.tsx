import { printable, printableLines } from '../../util/text/printable.ts';
import type { CallView, FaultView, Findings } from '../call-view.ts';
import type { ListingLine } from '../listing.ts';
import { Code, Expandable } from './parts.tsx';

function Value({ value, tone, absent }: ListingLine) {
  const text = absent ? <i>{printable(value)}</i> : printable(value);
  return tone ? <mark>{text}</mark> : text;
}

export const Listing = ({ lines }: { lines: ListingLine[] }) => (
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

const Finding = ({ code, message, ignored, pinned, isSuspicion }: FaultView & { isSuspicion?: boolean }) => (
  <p class={`${isSuspicion ? 'suspicion' : 'fault'} ${ignored ? 'ignored' : ''}`}>
    <Code code={code} isSuspicion={isSuspicion} /> {printable(message)} {pinned && '(by the pinned schema)'}
    {ignored && '(ignored, as the settings ask)'}
  </p>
);

export const FindingList = ({ faults, suspicions }: Findings) => (
  <>
    {faults.map((fault) => (
      <Finding {...fault} />
    ))}
    {suspicions.map((suspicion) => (
      <Finding {...suspicion} isSuspicion />
    ))}
  </>
);

/** `id` tells it from the page's other calls. */
export function Call({ id, call }: { id: string; call: CallView }) {
  const { name, declared, clipped, lines, faults, unlisted, arguments: written } = call;
  const schemas = faults.flatMap(({ schema, pinned }) => (schema ? { ...schema, pinned } : []));
  return (
    <div class="call">
      <h3>
        <code>{printable(name)}</code> {!declared && <span class="badge rejected">not declared</span>}
      </h3>
      <FindingList {...call} />
      {unlisted && <p class="remark">{unlisted}</p>}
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
                  {schema.pinned ? 'Pinned schema' : 'Schema'} <code>#{printable(schema.path)}</code>
                </figcaption>
                <Listing lines={schema.lines} />
              </figure>
            ))}
          </div>
        )}
      </div>
      {written && (
        <Expandable name={id} title="Exact text">
          <pre class="told">{printableLines(written)}</pre>
        </Expandable>
      )}
    </div>
  );
}
