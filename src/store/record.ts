import type { Attempt, Ending, Failure, Outcome, RecordedCall, RecordedRepair, RequestDone } from '../core/events.ts';
import type { Fault } from '../core/fault.ts';
import { LIMITS } from '../core/limits.ts';
import { NONE, storedName, storedPath, UNDECLARED } from './names.ts';
import { handedBackOf, hasFindings, recoveryOf } from './recovery.ts';

/** `undeclared` is set if the model invented the tool's name. */
export type ListedFault = Fault & { undeclared?: true };

/** What a list shows of a request. */
export interface RequestSummary extends Failure {
  requestId: string;
  /** The time at which the request ended. */
  at: number;
  model: string;
  label?: string;
  agent?: string;
  conversation?: string;
  outcome: Outcome;
  ending?: Ending;
  /** The strategy whose attempt was delivered, or else the one that was tried last. */
  strategy?: string;
  handedBack?: Attempt['handedBack'];
  attempts: number;
  ms: number;
  /** The faults of all attempts, with one for each combination of tool, code and path. */
  faults: ListedFault[];
  suspicions?: ListedFault[];
}

/** `clipped` is set if the call's arguments were too long to keep whole. */
export type StoredCall = RecordedCall & { clipped?: true };
/** `omittedCalls` counts the calls that came after those that are kept. */
export type StoredCalls = { calls: StoredCall[]; omittedCalls?: number };
export type StoredAttempt = Omit<Attempt, 'calls' | 'repair'> & StoredCalls & { repair?: RecordedRepair & StoredCalls };
export type StoredRequest = Omit<RequestDone, 'attempts'> & { attempts: StoredAttempt[] };

const MESSAGE_LENGTH = 300;

/** Any other request is only counted. A client that leaves has usually been stopped by its user. */
export const isKept = ({ attempts, error }: RequestDone): boolean =>
  attempts.some(hasFindings) || (error !== undefined && error !== 'client_left');

export const endOf = ({ startedAt, ms }: RequestDone): number => Math.round(startedAt + ms);

export const isUndeclared = ({ calls }: Attempt, { code, call = -1 }: Attempt['faults'][number]): boolean =>
  code === 'unknown_tool' || calls[call]?.declared === false;

/** The names under which a filter finds the fault. */
export const toolNames = ({ tool, undeclared }: ListedFault): string[] =>
  undeclared ? [tool ?? '', UNDECLARED] : [tool ?? ''];

function listFindings(attempts: Attempt[], list: 'faults' | 'suspicions'): ListedFault[] {
  const kinds = new Map<string, ListedFault>();
  for (const attempt of attempts) {
    for (const fault of attempt[list] ?? []) {
      const tool = fault.tool && storedName(fault.tool);
      const path = storedPath(fault.path) || null;
      const kind = `${tool}\0${fault.code}\0${path}`;
      if (kinds.has(kind)) continue;
      const message = storedName(fault.message, MESSAGE_LENGTH);
      kinds.set(kind, { code: fault.code, tool, path, message, undeclared: isUndeclared(attempt, fault) || undefined });
    }
  }
  return [...kinds.values()].slice(0, 2 * LIMITS.faults);
}

export function summarise(event: RequestDone): RequestSummary {
  const suspicions = listFindings(event.attempts, 'suspicions');
  return {
    requestId: storedName(event.requestId),
    at: endOf(event),
    model: storedName(event.model || NONE),
    label: event.label ? storedName(event.label) : undefined,
    agent: event.agent,
    conversation: event.conversation && storedName(event.conversation),
    outcome: event.outcome,
    ending: event.ending,
    strategy: recoveryOf(event)?.strategies.at(-1),
    handedBack: handedBackOf(event),
    error: event.error,
    cause: event.cause && storedName(event.cause, MESSAGE_LENGTH),
    attempts: event.attempts.length,
    ms: Math.round(event.ms),
    faults: listFindings(event.attempts, 'faults'),
    suspicions: suspicions.length > 0 ? suspicions : undefined,
  };
}
