// Small pieces that several views use.
import type { ComponentChildren } from 'preact';
import type { Ending, Outcome } from '../../core/events.ts';
import { FAULTS, type FaultCode } from '../../core/fault.ts';
import { describeInterval, percent, type Share } from '../../util/statistics.ts';
import { printable } from '../../util/text/printable.ts';
import { useToggle } from './memory.ts';

export const Alert = ({ message }: { message?: string }) =>
  message ? (
    <p class="alert" role="alert">
      {message}
    </p>
  ) : null;

export const Loading = () => <p class="muted loading">Loading…</p>;

/** Giving up on a call is valid, but it is not shown as a success. */
export function OutcomeBadge({ outcome, ending = 'call' }: { outcome: Outcome; ending?: Ending }) {
  const gaveUp = ending !== 'call' && (outcome === 'retried' || outcome === 'repaired');
  return <span class={`badge ${gaveUp ? 'gave-up' : outcome}`}>{outcome}</span>;
}

export const Code = ({ code, isSuspicion }: { code: FaultCode; isSuspicion?: boolean }) => (
  <span class={isSuspicion ? 'code suspected' : 'code'} title={FAULTS[code]}>
    {isSuspicion ? `suspected ${code}` : code}
  </span>
);

interface ExpandableProps {
  name: string;
  title: ComponentChildren;
  isOpen?: boolean;
  children: ComponentChildren;
}

export function Expandable({ name, title, isOpen: initial, children }: ExpandableProps) {
  const [isOpen, setOpen] = useToggle(name, initial);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{title}</summary>
      {children}
    </details>
  );
}

/** A tool with the argument that it got wrong. */
export const Place = ({ tool, path }: { tool: string | null; path: string | null }) =>
  tool || path ? (
    <code class="place">
      {printable(tool ?? '')}
      {path && <span class="path">{printable(path)}</span>}
    </code>
  ) : null;

export const fieldOf = ({ target }: SubmitEvent, name: string): string =>
  String(new FormData(target as HTMLFormElement).get(name)).trim();

export const rateText = (rate?: Share): string => (rate ? percent(rate.rate) : '–');

/** A bar as long as the rate, with a paler end as far as its interval reaches. `full` is the rate of a full bar. */
export function Meter({ rate, full = 1, tone }: { rate?: Share; full?: number; tone: 'bad' | 'good' }) {
  const width = (value = 0) => ({ width: `${Math.min(100, (100 * value) / full)}%` });
  return (
    <span class={`meter ${tone}`} title={rate && `95% interval ${describeInterval(rate)}`}>
      <span class="reach" style={width(rate?.count ? rate.high : 0)} />
      <span style={width(rate?.rate)} />
    </span>
  );
}

/** The first few items, and a button that shows the rest. */
export function useFirst<Item>(name: string, items: Item[], few: number) {
  const [isWhole, setWhole] = useToggle(name);
  const button = items.length > few && (
    <button type="button" class="more" onClick={() => setWhole(!isWhole)}>
      {isWhole ? 'Show fewer' : `Show ${items.length - few} more`}
    </button>
  );
  return [isWhole ? items : items.slice(0, few), button] as const;
}

export function FirstRequest() {
  const base = new URL('../v1', location.href).href;
  const request = {
    model: 'MODEL',
    messages: [{ role: 'user', content: 'Roll 3 dice.' }],
    tools: [
      {
        type: 'function',
        function: { name: 'roll', parameters: { type: 'object', properties: { dice: { type: 'integer' } } } },
      },
    ],
  };
  return (
    <section class="card notice">
      <h2>No requests yet</h2>
      <p>
        Set your client's base URL to <code>{base}</code>, or send a first request from a terminal, with your model's
        name for <code>MODEL</code>:
      </p>
      <pre class="command">{`curl ${base}/chat/completions \\\n  -H 'content-type: application/json' \\\n  -d '${JSON.stringify(request)}'`}</pre>
      <p>
        This page updates by itself. To see it filled without a model, run <code>callsieve demo</code>.
      </p>
    </section>
  );
}
