// Every name that a span carries. OpenTelemetry's GenAI names are still being revised, so they stay in this one file.
// No attribute holds a message, an argument or a fault's text.
import type { Attributes } from '@opentelemetry/api';
import type { Attempt, RecordedFinding, RequestDone } from '../core/events.ts';
import { handedBackOf, recoveryOf } from '../store/recovery.ts';

export interface SpanPlan {
  name: string;
  startedAt: number;
  ms: number;
  attributes: Attributes;
  /** The value of `error.type`, if the span failed. */
  error?: string;
  events?: { name: string; attributes: Attributes }[];
}

const OPENAI_API_TYPES: Record<string, string> = { chat: 'chat_completions', responses: 'responses' };
/** The convention asks for the provider whose API is spoken, even if a compatible server answers. */
const PROVIDERS: Record<string, string> = { chat: 'openai', responses: 'openai', messages: 'anthropic' };

function commonAttributes({ protocol, model, stream, upstream, conversation }: RequestDone): Attributes {
  const url = URL.parse(upstream);
  return {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': PROVIDERS[protocol] ?? protocol,
    'gen_ai.request.model': model,
    'gen_ai.request.stream': stream,
    'gen_ai.conversation.id': conversation,
    'openai.api.type': OPENAI_API_TYPES[protocol],
    'server.address': url?.hostname,
    'server.port': url ? Number(url.port || (url.protocol === 'https:' ? 443 : 80)) : undefined,
  };
}

/** Token counts are on the attempts alone, so that a sum over a trace counts each token once. */
export function requestSpan(done: RequestDone): SpanPlan {
  const { model, outcome, attempts, startedAt, ms } = done;
  const recovery = recoveryOf(done);
  const failure = outcome === 'failed' ? (done.error ?? '_OTHER') : undefined;
  return {
    name: `chat ${model}`.trim(),
    startedAt,
    ms,
    error: outcome === 'rejected' ? 'invalid_tool_call' : failure,
    attributes: {
      ...commonAttributes(done),
      'callsieve.request_id': done.requestId,
      'callsieve.outcome': outcome,
      'callsieve.ending': done.ending,
      'callsieve.strategy': recovery?.strategies.at(-1),
      'callsieve.handed_back': handedBackOf(done),
      'callsieve.attempts': attempts.length,
      'callsieve.label': done.label,
      'callsieve.agent': done.agent,
      'callsieve.profile': done.profile,
    },
  };
}

const findingEvent = (name: string, { code, tool, path }: RecordedFinding) => ({
  name,
  attributes: { [`${name}.code`]: code, [`${name}.path`]: path ?? undefined, 'gen_ai.tool.name': tool ?? undefined },
});

export function attemptSpan(done: RequestDone, attempt: Attempt): SpanPlan {
  const { startedAt, ms, faults, suspicions = [], usage, repair, firstChunkMs } = attempt;
  return {
    name: `attempt ${attempt.attempt}`,
    startedAt,
    ms,
    error: attempt.error ?? (repair?.applied ? undefined : faults[0]?.code),
    attributes: {
      ...commonAttributes(done),
      'gen_ai.response.id': attempt.responseId,
      'gen_ai.response.model': attempt.responseModel,
      'gen_ai.response.finish_reasons': attempt.finishReasons,
      'gen_ai.response.time_to_first_chunk': firstChunkMs === undefined ? undefined : firstChunkMs / 1000,
      'gen_ai.usage.input_tokens': usage?.input,
      'gen_ai.usage.output_tokens': usage?.output,
      'gen_ai.usage.cache_read.input_tokens': usage?.cachedInput,
      'gen_ai.usage.reasoning.output_tokens': usage?.reasoning,
      'callsieve.attempt': attempt.attempt,
      'callsieve.strategy': attempt.strategy,
      'callsieve.upstream_requests': attempt.requests ?? 1,
      'callsieve.dropped': attempt.dropped,
      'callsieve.delivered': attempt.delivered,
      'callsieve.calls': attempt.calls.length,
      'callsieve.repair.steps': repair?.steps,
      'callsieve.repair.applied': repair?.applied,
    },
    events: [
      ...faults.map((fault) => findingEvent('callsieve.fault', fault)),
      ...suspicions.map((suspicion) => findingEvent('callsieve.suspicion', suspicion)),
    ],
  };
}
