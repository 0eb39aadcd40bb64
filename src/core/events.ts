import type { Finding } from './fault.ts';
import type { Usage } from './reply.ts';

/**
 * How a checked request ended. `observed`: it had faults that `mode: observe` or `onExhausted: pass` let through.
 * `failed`: no verdict, because the upstream failed or the client left.
 */
export const OUTCOMES = ['passed', 'repaired', 'retried', 'rejected', 'observed', 'failed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface RecordedCall {
  name: string;
  /** The text that the model wrote. Absent under `capture: metadata`, and for attempts that had no fault. */
  arguments?: string;
  /** Whether the request declares the name. One that it does not is the model's invention. */
  declared: boolean;
  /** The tool's schema, where the call has a fault. */
  schema?: unknown;
}

export interface RecordedRepair {
  /** False where repair is off and would have worked. */
  applied: boolean;
  steps: string[];
  /** The calls after repair; the attempt's own `calls` and `text` are the ones before. */
  calls: RecordedCall[];
}

/** One request to the upstream, and the verdict on its reply. */
export interface Attempt {
  /** Counts from 1. */
  attempt: number;
  /** Milliseconds since the epoch. */
  startedAt: number;
  ms: number;
  /** Of a stream. */
  firstChunkMs?: number;
  /** The calls of all choices. A finding's `call` is a position in this list. */
  calls: RecordedCall[];
  /** Empty if the reply was valid as it came. */
  faults: Omit<Finding, 'fromRule'>[];
  /** Faults that the `ignore` setting let through. */
  ignored?: Omit<Finding, 'fromRule'>[];
  /** The markup of a leaked call. Absent under `capture: metadata`. */
  text?: string;
  repair?: RecordedRepair;
  /** What the next attempt was told, one entry for each result or message. Absent under `capture: metadata`. */
  feedback?: string[];
  usage?: Usage;
  responseId?: string;
  responseModel?: string;
  finishReasons?: string[];
  /** Why there is no verdict, as a short code such as `upstream_429`, `upstream_timeout` or `client_left`. */
  error?: string;
}

/** What every event says of its request. */
export interface About {
  requestId: string;
  protocol: string;
  model: string;
  stream: boolean;
  /** From the `x-callsieve-label` header. */
  label?: string;
  profile?: string;
}

/** An attempt had faults, whether it was then retried, repaired, refused or let through. */
export interface CallRejected extends About, Attempt {
  event: 'call_rejected';
}

/** A checked request has ended. Always its last event. */
export interface RequestDone extends About {
  event: 'request_done';
  outcome: Outcome;
  startedAt: number;
  ms: number;
  /** Every attempt. If any had faults, the last one's calls keep their arguments too: they are what was delivered. */
  attempts: Attempt[];
  /** The upstream's base URL, without credentials. */
  upstream: string;
  /** The caller's W3C trace context headers. */
  traceparent?: string;
  tracestate?: string;
}

/** Something that an operator should know and that stops no call, such as an unusable keyword in a schema. */
export interface Notice {
  event: 'schema_problem' | 'tool_not_checked' | 'fault_ignored' | 'store_failed' | 'internal_error';
  message: string;
  requestId?: string;
  tool?: string;
  /** Of `fault_ignored`. */
  faults?: Attempt['faults'];
}

export type SieveEvent = CallRejected | RequestDone | Notice;

/** Where events go. `emit` runs on the request path, so it must be quick and must not throw. */
export interface Sink {
  emit(event: SieveEvent): void;
  /** Flushes what is pending. */
  close?(): Promise<void>;
}
