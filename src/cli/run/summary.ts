import type { Outcome, RequestDone, SieveEvent } from '../../core/events.ts';
import { plural } from '../../util/text/plural.ts';
import { printable } from '../../util/text/printable.ts';

const LISTED_FAULTS = 5;

const OUTCOME_WORDS: Record<Outcome, string> = {
  passed: 'passed',
  repaired: 'repaired',
  retried: 'retried',
  rejected: 'rejected',
  observed: 'let through',
  failed: 'failed',
};

const increment = (counts: Map<string, number>, key: string) => counts.set(key, (counts.get(key) ?? 0) + 1);
const mostFirst = (counts: Map<string, number>) => [...counts].sort(([, a], [, b]) => b - a);

/** Counts what happened while the program ran. */
export class Summary {
  readonly #outcomes = new Map<string, number>();
  readonly #faults = new Map<string, number>();
  #requests = 0;
  #problem?: string;

  add(event: SieveEvent): void {
    if (event.event === 'request_done') this.#addRequest(event);
    else if (event.event === 'store_failed' || event.event === 'internal_error') this.#problem ??= event.message;
  }

  #addRequest({ outcome, attempts }: RequestDone): void {
    this.#requests++;
    increment(this.#outcomes, attempts.some(({ handedBack }) => handedBack) ? 'handed back' : OUTCOME_WORDS[outcome]);
    // A fault that every attempt repeats counts once.
    const faults = attempts.flatMap(({ faults }) => faults.map(({ code, tool, path }) => [code, tool, path]));
    for (const fault of new Set(faults.map((parts) => parts.filter(Boolean).join(' ')))) increment(this.#faults, fault);
  }

  describe(upstreams: string[]): string {
    const outcomes = mostFirst(this.#outcomes).map(([words, count]) => `${count} ${words}`);
    const lines = [
      this.#requests === 0
        ? `callsieve: no request for ${upstreams.join(' or ')} came through the proxy, so nothing was checked.`
        : `callsieve: ${plural(this.#requests, 'request')} to ${upstreams.join(' and ')}: ${outcomes.join(', ')}.`,
      ...mostFirst(this.#faults)
        .slice(0, LISTED_FAULTS)
        .map(([fault, count]) => `  ${count} × ${fault}`),
    ];
    if (this.#faults.size > LISTED_FAULTS)
      lines.push(`  and ${plural(this.#faults.size - LISTED_FAULTS, 'other fault')}`);
    if (this.#problem) lines.push(`callsieve: ${this.#problem.split('\n')[0]}`);
    return lines.map(printable).join('\n');
  }
}
