// Every name that a span carries. OpenTelemetry's GenAI names are still being revised, so they stay in this one file.
// No attribute holds a message, an argument or a fault's text.
import type { Attributes } from '@opentelemetry/api';
import type { Attempt, RecordedFinding, RequestDone } from '../core/events.ts';
import type { Usage } from '../core/reply.ts';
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

function totalOf(attempts: Attempt[], kind: keyof Usage): number | undefined {
  const counts = attempts.map(({ usage }) => usage?.[kind]).filter((count) => typeof count === 'number');
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
}

/**
 * The convention wants one inference span across retries. Tools count model calls and add up tokens by the `gen_ai.*`
 * names, so this is the only span that has them.
 */
export function requestSpan(done: RequestDone): SpanPlan {
  const { protocol, model, outcome, attempts, startedAt, ms } = done;
  const url = URL.parse(done.upstream);
  const reply = attempts.find(({ delivered }) => delivered) ?? attempts.at(-1);
  const firstChunkMs = attempts[0]?.firstChunkMs;
  const recovery = recoveryOf(done);
  const failure = outcome === 'failed' ? (done.error ?? '_OTHER') : undefined;
  return {
    name: `chat ${model}`.trim(),
    startedAt,
    ms,
    error: outcome === 'rejected' ? 'invalid_tool_call' : failure,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': PROVIDERS[protocol] ?? protocol,
      'gen_ai.request.model': model,
      'gen_ai.request.stream': done.stream,
      'gen_ai.conversation.id': done.conversation,
      'gen_ai.response.id': reply?.responseId,
      'gen_ai.response.model': reply?.responseModel,
      'gen_ai.response.finish_reasons': reply?.finishReasons,
      'gen_ai.response.time_to_first_chunk': firstChunkMs === undefined ? undefined : firstChunkMs / 1000,
      'gen_ai.usage.input_tokens': totalOf(attempts, 'input'),
      'gen_ai.usage.output_tokens': totalOf(attempts, 'output'),
      'gen_ai.usage.cache_read.input_tokens': totalOf(attempts, 'cachedInput'),
      'gen_ai.usage.reasoning.output_tokens': totalOf(attempts, 'reasoning'),
      'openai.api.type': OPENAI_API_TYPES[protocol],
      'server.address': url?.hostname,
      'server.port': url ? Number(url.port || (url.protocol === 'https:' ? 443 : 80)) : undefined,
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

export function attemptSpan(attempt: Attempt): SpanPlan {
  const { startedAt, ms, faults, suspicions = [], usage, repair } = attempt;
  return {
    name: `attempt ${attempt.attempt}`,
    startedAt,
    ms,
    error: attempt.error ?? (repair?.applied ? undefined : faults[0]?.code),
    attributes: {
      'callsieve.attempt': attempt.attempt,
      'callsieve.strategy': attempt.strategy,
      'callsieve.upstream_requests': attempt.requests ?? 1,
      'callsieve.dropped': attempt.dropped,
      'callsieve.delivered': attempt.delivered,
      'callsieve.calls': attempt.calls.length,
      'callsieve.response.id': attempt.responseId,
      'callsieve.response.model': attempt.responseModel,
      'callsieve.usage.input_tokens': usage?.input,
      'callsieve.usage.output_tokens': usage?.output,
      'callsieve.repair.steps': repair?.steps,
      'callsieve.repair.applied': repair?.applied,
    },
    events: [
      ...faults.map((fault) => findingEvent('callsieve.fault', fault)),
      ...suspicions.map((suspicion) => findingEvent('callsieve.suspicion', suspicion)),
    ],
  };
}
