// An agent compacts a long conversation by asking for a summary, and its task ends if it gets none.

import { allValid } from '../validation/judge.ts';
import { judgeCandidate } from './judge-candidate.ts';
import type { RequestContext } from './request-context.ts';
import { withChoices } from './strategies/edit-candidate.ts';
import type { JudgedCandidate } from './strategy.ts';

/** The reply without its calls, if an agent asked for text alone and got calls beside it. */
export async function withoutStrayCalls(
  failed: JudgedCandidate,
  context: RequestContext,
): Promise<JudgedCandidate | undefined> {
  const { agent, request, settings } = context;
  const { choices } = failed.reply;
  const offersNone = request.tools.length === 0 || failed.validation.request.toolChoice.mode === 'none';
  const hasBoth = choices.every(({ text, calls }) => calls.length > 0 && /\S/.test(text));
  if (!agent || !settings.repair || !offersNone || !hasBoth) return undefined;
  const candidate = withChoices(
    failed,
    choices.map((choice) => ({ ...choice, calls: [], finish: 'stop' })),
  );
  const judged =
    candidate && (await judgeCandidate({ ...candidate, repairSteps: ['stray_call'] }, context, failed.validation));
  return judged && allValid(judged.verdicts) ? judged : undefined;
}
