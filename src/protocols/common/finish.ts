// Reads why a reply ended. Servers and gateways carry their own words from one protocol into another, so one list serves all.
import type { Choice } from '../../core/reply.ts';
import type { Deviations } from './deviations.ts';

const TOKEN_LIMIT = /^(?:length|model_length|max_tokens|max_output_tokens|model_context_window_exceeded)$/i;
const INTERRUPTED =
  /^(?:abort(?:ed)?|cancell?ed|error|network_error|repetition|(?:server_)?(?:interrupted|timeout)|insufficient_system_resource)$/i;
/** Gemini adds the filter's name, as in `content_filter: RECITATION`. */
const FILTERED =
  /^(?:content_filter(?:ed|: ?\w+)?|refusal|(?:image_)?safety|recitation|blocklist|prohibited_content|spii|sensitive|guardrail_intervened)$/i;

/** Stands in for the reason of a stream that stopped in a call and gave none. */
export const NO_REASON = 'the stream ended';

export function isCut(reason: unknown): boolean {
  if (typeof reason !== 'string') return false;
  return reason === NO_REASON || TOKEN_LIMIT.test(reason) || INTERRUPTED.test(reason) || FILTERED.test(reason);
}

/**
 * Returns the choice as `reason` leaves it. A safety stop is the upstream's last word, so the client gets it, but
 * without the calls, which may be incomplete and must not run.
 */
export function endedBy(reason: string, choice: Choice, deviations: Deviations): Choice {
  if (!isCut(reason)) return choice;
  const { calls } = choice;
  if (FILTERED.test(reason)) {
    if (calls.length > 0) deviations.note('a reply that was refused has calls');
    return { ...choice, finish: 'cut', calls: [], stoppedBy: 'refusal', hasOtherContent: true };
  }
  const last = calls.at(-1);
  const marked = last && !TOKEN_LIMIT.test(reason) ? calls.with(-1, { ...last, cutBy: reason }) : calls;
  return { ...choice, finish: 'cut', calls: marked };
}
