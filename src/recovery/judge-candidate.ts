import type { Finding } from '../core/fault.ts';
import { LIMITS } from '../core/limits.ts';
import type { ResponseReader, UpstreamReply } from '../streaming/response-reader.ts';
import { allValid, type ChoiceVerdict, judge, type ValidationContext } from '../validation/judge.ts';
import type { AttemptRecorder } from './attempt-recorder.ts';
import { withLoadedTools } from './offered-tools.ts';
import type { RequestContext } from './request-context.ts';

/** One reply with its verdicts. */
export interface Judged {
  received: UpstreamReply;
  verdicts: ChoiceVerdict[];
  isValid: boolean;
}

const TOO_LARGE: Finding = {
  code: 'unchecked_call',
  tool: null,
  path: null,
  message: `the reply is larger than the ${LIMITS.heldReplyBytes / 2 ** 20} MiB that can be held for checking`,
};

export function judgeAttempt(
  received: UpstreamReply,
  reception: ResponseReader,
  job: RequestContext,
  offered: ValidationContext,
  trail: AttemptRecorder,
): Judged {
  const { reply } = received;
  const court = withLoadedTools(offered, job, reply);
  const verdicts = received.isTooLarge ? [{ faults: [TOO_LARGE], ignored: [] }] : judge(reply, court);
  trail.judged(reply, verdicts, court.request, reception.firstChunkAt);
  return { received, verdicts, isValid: allValid(verdicts) };
}
