// Every name that a span carries. OpenTelemetry's GenAI names are still being revised, so they stay in this one file.
// No attribute holds a message, an argument or a fault's text.
import type { Attributes } from '@opentelemetry/api';
import type { Attempt, RequestDone } from '../core/events.ts';

export interface SpanPlan {
  name: string;
  startedAt: number;
  ms: number;
  attributes: Attributes;
  /** The value of `error.type`, if the span failed. */
  error?: string;
  /** The attributes of each fault's event. */
  faults?: Attributes[];
}

const OPENAI_API_TYPES: Record<string, string> = { chat: 'chat_completions', responses: 'responses' };

function common({ protocol, model, stream, upstream }: RequestDone): Attributes {
  const url = URL.parse(upstream);
  return {
    'gen_ai.operation.name': 'chat',
    // The convention asks for the provider whose API is spoken, even if a compatible server answers.
    'gen_ai.provider.name': protocol in OPENAI_API_TYPES ? 'openai' : 'anthropic',
    'gen_ai.request.model': model,
    'gen_ai.request.stream': stream,
    'openai.api.type': OPENAI_API_TYPES[protocol],
    'server.address': url?.hostname,
    'server.port': url ? Number(url.port || (url.protocol === 'https:' ? 443 : 80)) : undefined,
  };
}

/** Token counts are on the attempts alone, so that a sum over a trace counts each token once. */
export function requestSpan(done: RequestDone): SpanPlan {
  const { outcome, attempts, startedAt, ms } = done;
  const failure = outcome === 'failed' ? (attempts.at(-1)?.error ?? '_OTHER') : undefined;
  return {
    name: `chat ${done.model}`.trim(),
    startedAt,
    ms,
    error: outcome === 'rejected' ? 'invalid_tool_call' : failure,
    attributes: {
      ...common(done),
      'callsieve.request_id': done.requestId,
      'callsieve.outcome': outcome,
      'callsieve.attempts': attempts.length,
      'callsieve.label': done.label,
      'callsieve.profile': done.profile,
    },
  };
}

export function attemptSpan(done: RequestDone, attempt: Attempt): SpanPlan {
  const { startedAt, ms, faults, usage, repair, firstChunkMs } = attempt;
  return {
    name: `attempt ${attempt.attempt}`,
    startedAt,
    ms,
    error: attempt.error ?? (repair?.applied ? undefined : faults[0]?.code),
    attributes: {
      ...common(done),
      'gen_ai.response.id': attempt.responseId,
      'gen_ai.response.model': attempt.responseModel,
      'gen_ai.response.finish_reasons': attempt.finishReasons,
      'gen_ai.response.time_to_first_chunk': firstChunkMs === undefined ? undefined : firstChunkMs / 1000,
      'gen_ai.usage.input_tokens': usage?.input,
      'gen_ai.usage.output_tokens': usage?.output,
      'gen_ai.usage.cache_read.input_tokens': usage?.cachedInput,
      'gen_ai.usage.reasoning.output_tokens': usage?.reasoning,
      'callsieve.attempt': attempt.attempt,
      'callsieve.calls': attempt.calls.length,
      'callsieve.repair.steps': repair?.steps,
      'callsieve.repair.applied': repair?.applied,
    },
    faults: faults.map(({ code, tool, path }) => ({
      'callsieve.fault.code': code,
      'callsieve.fault.path': path ?? undefined,
      'gen_ai.tool.name': tool ?? undefined,
    })),
  };
}
