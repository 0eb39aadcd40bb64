import type { Attempt, Outcome, RecordedCall, RequestDone } from '../core/events.ts';
import type { Fault } from '../core/fault.ts';
import { LIMITS } from '../core/limits.ts';
import { NONE, storedName, storedPath, UNDECLARED } from './names.ts';

/** `undeclared` is set if the model invented the tool's name. */
export type ListedFault = Fault & { undeclared?: true };

/** What a list shows of a request. */
export interface RequestSummary {
  requestId: string;
  /** The time at which the request ended. */
  at: number;
  model: string;
  label?: string;
  outcome: Outcome;
  attempts: number;
  ms: number;
  /** The faults of all attempts, with one for each combination of tool, code and path. */
  faults: ListedFault[];
}

/** `clipped` is set if the call's arguments were too long to keep whole. */
export type StoredCall = RecordedCall & { clipped?: true };
export type StoredAttempt = Omit<Attempt, 'calls'> & { calls: StoredCall[] };
export type StoredRequest = Omit<RequestDone, 'attempts'> & { attempts: StoredAttempt[] };

const MESSAGE_LENGTH = 300;

export const endOf = ({ startedAt, ms }: RequestDone): number => Math.round(startedAt + ms);

export const isUndeclared = ({ calls }: Attempt, { code, call = -1 }: Attempt['faults'][number]): boolean =>
  code === 'unknown_tool' || calls[call]?.declared === false;

/** The names under which a filter finds the fault. */
export const toolNames = ({ tool, undeclared }: ListedFault): string[] =>
  undeclared ? [tool ?? '', UNDECLARED] : [tool ?? ''];

function listFaults(attempts: Attempt[]): ListedFault[] {
  const kinds = new Map<string, ListedFault>();
  for (const attempt of attempts) {
    for (const fault of attempt.faults) {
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
  return {
    requestId: storedName(event.requestId),
    at: endOf(event),
    model: storedName(event.model || NONE),
    label: event.label ? storedName(event.label) : undefined,
    outcome: event.outcome,
    attempts: event.attempts.length,
    ms: Math.round(event.ms),
    faults: listFaults(event.attempts),
  };
}
