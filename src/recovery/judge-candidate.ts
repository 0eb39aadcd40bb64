import type { Finding } from '../core/fault.ts';
import { LIMITS } from '../core/limits.ts';
import { isSound, reachedLimit, type ValidationContext } from '../validation/judge.ts';
import { withLoadedTools } from './offered-tools.ts';
import type { RequestContext } from './request-context.ts';
import { repair } from './strategies/repair/strategy.ts';
import type { Candidate, JudgedCandidate } from './strategy.ts';
import { judgeAsync } from './worker/offload.ts';

const TOO_LARGE: Finding = {
  code: 'unchecked_call',
  tool: null,
  path: null,
  message: `the reply is larger than the ${LIMITS.heldReplyBytes / 2 ** 20} MiB that can be held for checking`,
};

export async function judgeCandidate(
  { reply, response, body, repairSteps }: Candidate,
  context: Pick<RequestContext, 'protocol' | 'request'>,
  offered: ValidationContext,
): Promise<JudgedCandidate> {
  const validation = withLoadedTools(offered, context, reply);
  const verdicts = response.isTooLarge
    ? [{ faults: [TOO_LARGE], suspicions: [], ignored: [] }]
    : await judgeAsync(reply, validation);
  return { reply, response, body, repairSteps, verdicts, validation };
}

/** The failed candidate as repair leaves it, if that is sound. It runs with repair off too, to report what it would do. */
export async function validRepairOf(
  failed: JudgedCandidate,
  context: RequestContext,
): Promise<JudgedCandidate | undefined> {
  if (reachedLimit(failed.verdicts)) return undefined;
  const candidate = await repair(failed, context);
  if (!candidate) return undefined;
  const judged = await judgeCandidate(candidate, context, failed.validation);
  return judged.verdicts.every(isSound) ? judged : undefined;
}
