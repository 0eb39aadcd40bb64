import type { Finding } from './fault.ts';
import type { RetryStrategyName } from './options.ts';
import type { Usage } from './reply.ts';

/**
 * How a checked request ended. `observed`: it had faults that `mode: observe` or `onExhausted: pass` let through.
 * `failed`: no verdict, because the upstream failed or the client left.
 */
export const OUTCOMES = ['passed', 'repaired', 'retried', 'rejected', 'observed', 'failed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What the reply that the client got ends in. A retry that ends in an answer is valid, but it is not a fixed call. */
export const ENDINGS = ['call', 'answer', 'empty'] as const;
export type Ending = (typeof ENDINGS)[number];

/** Why a strategy that asked the upstream gave no candidate. */
export const DROP_REASONS = {
  grammar_refused: 'the server refused to answer under a schema',
  no_call: 'the model did not write a call under the schema',
  unsupported_value: 'the call had a value that nothing in the conversation supports',
  samples_differ: 'two samples of the call did not agree',
  repeated_call: 'the call had been made already',
  ids_stored: 'the upstream has stored the reply with other calls',
} as const;
export type DropReason = keyof typeof DROP_REASONS;

export interface RecordedFinding extends Omit<Finding, 'fromRule' | 'suspected'> {
  /** The operator's pinned schema refused the call, and not the request's. */
  pinned?: true;
}

/** Why an attempt has no verdict, or a request no reply. */
export interface Failure {
  /** A short code, such as `upstream_429`, `upstream_timeout` or `client_left`. */
  error?: string;
  /** The same as a sentence. Under `capture: metadata` it has none of the upstream's own words. */
  cause?: string;
}

export interface RecordedCall {
  name: string;
  /** The text that the model wrote. Absent under `capture: metadata`, and for attempts that had no fault. */
  arguments?: string;
  /** Whether the request declares the name. One that it does not is the model's invention. */
  declared: boolean;
  /** The tool's schema, where the call has a fault. */
  schema?: unknown;
  /** The tool's pinned schema, where that refused the call. */
  pinnedSchema?: unknown;
  /** How many faults it has, if any. The attempt lists only the first few of all its calls. */
  faultCount?: number;
}

export interface RecordedRepair {
  /** False where repair is off and would have worked. */
  applied: boolean;
  steps: string[];
  /** The calls after repair; the attempt's own `calls` and `text` are the ones before. */
  calls: RecordedCall[];
}

/** One try at getting a valid reply, and the verdict on it. */
export interface Attempt extends Failure {
  /** Counts from 1. */
  attempt: number;
  /** The strategy that made it. The first attempt has none. */
  strategy?: RetryStrategyName;
  /** How many upstream requests it took, if more than one. `usage` is their sum. */
  requests?: number;
  /** Milliseconds since the epoch. */
  startedAt: number;
  ms: number;
  /** Of a stream. */
  firstChunkMs?: number;
  /** The calls of all choices. A finding's `call` is a position in this list. */
  calls: RecordedCall[];
  /** Empty if the reply was valid as it came. */
  faults: RecordedFinding[];
  suspicions?: RecordedFinding[];
  /** Faults and suspicions that the `ignore` setting let through. */
  ignored?: RecordedFinding[];
  /** The markup of a leaked call, from shortly before it begins. Absent under `capture: metadata`. */
  text?: string;
  /** `text` is from the model's reasoning. */
  inReasoning?: true;
  repair?: RecordedRepair;
  /** What the next attempt was told, one entry for each result or message. Absent under `capture: metadata`. */
  feedback?: string[];
  usage?: Usage;
  responseId?: string;
  responseModel?: string;
  finishReasons?: string[];
  /** The strategy dropped what it got, so there is no verdict either. */
  dropped?: DropReason;
  /** The client got this attempt's reply, as it was or as `repair` shows it. It is not always the last attempt. */
  delivered?: true;
  /**
   * Its invalid calls went to a coding agent that answers them itself: as they were, or `disabled` if any was first
   * changed so that it cannot run.
   */
  handedBack?: 'unchanged' | 'disabled';
}

/** What every event says of its request. */
export interface About {
  requestId: string;
  protocol: string;
  model: string;
  stream: boolean;
  /** From the `x-callsieve-label` header or, without one, the agent's name. */
  label?: string;
  /** The coding agent that the client says it is. */
  agent?: string;
  /** The id that the client gives to all requests of one conversation. */
  conversation?: string;
  profile?: string;
}

/** An attempt had faults, whether it was then retried, repaired, refused or let through. */
export interface CallRejected extends About, Attempt {
  event: 'call_rejected';
}

/** An attempt broke nothing, but had suspicions. */
export interface ReplySuspected extends About, Attempt {
  event: 'reply_suspected';
}

/** A checked request has ended. Always its last event. It has an `error` only if its outcome is `failed`. */
export interface RequestDone extends About, Failure {
  event: 'request_done';
  outcome: Outcome;
  /** Absent if the client got no reply of the model's. */
  ending?: Ending;
  startedAt: number;
  ms: number;
  /** Every attempt. All but a sound first one keep their calls' arguments. */
  attempts: Attempt[];
  /** The upstream's base URL, without credentials. */
  upstream: string;
  /** The caller's W3C trace context headers. */
  traceparent?: string;
  tracestate?: string;
}

/** Something that an operator should know and that stops no call, such as an unusable keyword in a schema. */
export interface Notice {
  event:
    | 'schema_problem'
    | 'schemas_fitted'
    | 'tool_not_checked'
    | 'route_not_found'
    | 'route_not_checked'
    | 'fault_ignored'
    | 'settings_reloaded'
    | 'settings_refused'
    | 'restart_needed'
    | 'store_failed'
    | 'internal_error';
  message: string;
  requestId?: string;
  tool?: string;
  /** Of `fault_ignored`. */
  faults?: Attempt['faults'];
}

export type SieveEvent = CallRejected | ReplySuspected | RequestDone | Notice;

/** Where events go. `emit` runs on the request path, so it must be quick and must not throw. */
export interface Sink {
  emit(event: SieveEvent): void;
  /** Flushes what is pending. */
  close?(): Promise<void>;
}
