// What came of a first attempt that had a fault or a suspicion, in the same terms for the store, metrics and traces.
import type { Attempt, Ending, RequestDone } from '../core/events.ts';

/**
 * An `Ending` means that the client got a valid reply in place of the first, and only `call` is a fixed call.
 * `unchanged` means that it got a suspect first reply after all.
 */
export type RecoveryResult = Ending | 'unchanged' | 'invalid' | 'handed_back' | 'failed';

export interface Recovery {
  /** Each strategy that was tried, once. The last is the one whose attempt was delivered, if any was. */
  strategies: string[];
  result: RecoveryResult;
}

export const hasFindings = ({ faults, suspicions }: Pick<Attempt, 'faults' | 'suspicions'>): boolean =>
  faults.length > 0 || suspicions !== undefined;

export const handedBackOf = ({ attempts }: { attempts: Pick<Attempt, 'handedBack'>[] }): Attempt['handedBack'] =>
  attempts.find(({ handedBack }) => handedBack)?.handedBack;

function resultOf(done: RequestDone): RecoveryResult {
  const { outcome, ending } = done;
  if (outcome === 'failed') return 'failed';
  if (handedBackOf(done)) return 'handed_back';
  if (outcome === 'passed') return 'unchanged';
  return (outcome === 'repaired' || outcome === 'retried') && ending ? ending : 'invalid';
}

/** Returns undefined if there was nothing to recover from. A retry that needed repair counts for the retry's strategy. */
export function recoveryOf(done: RequestDone): Recovery | undefined {
  const { attempts, outcome } = done;
  if (!attempts[0] || !hasFindings(attempts[0])) return undefined;
  const last = attempts.find(({ delivered }) => delivered)?.strategy ?? attempts.at(-1)?.strategy;
  const others = new Set(attempts.flatMap(({ strategy }) => (strategy && strategy !== last ? strategy : [])));
  const strategies = last ? [...others, last] : outcome === 'repaired' ? ['repair'] : [];
  return { strategies, result: resultOf(done) };
}
