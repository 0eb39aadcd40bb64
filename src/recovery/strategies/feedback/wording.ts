// What a model is told about a rejected reply. It is short, and asks for no apology.
import { describeFault, type FaultCode, type Finding } from '../../../core/fault.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Call } from '../../../core/reply.ts';
import type { ToolChoice } from '../../../core/request.ts';

const NOT_RUN = 'this call was not run';
const NOT_USED = 'the last reply could not be used';

/** The words of feedback that a model has no other reason to write. */
export const OWN_WORDS = [NOT_RUN, NOT_USED];

const listed = (faults: Finding[]) =>
  faults
    .slice(0, LIMITS.faults)
    .map((fault) => `- ${describeFault(fault)}`)
    .join('\n');

/** The faults that a corrected call can put right. Every other fault's own message says what to do instead. */
const FIXABLE = new Set<FaultCode>([
  'unknown_tool',
  'malformed_arguments',
  'missing_argument',
  'wrong_type',
  'unexpected_argument',
  'invalid_value',
]);

function aboutCall(faults: Finding[], { mode }: ToolChoice): string {
  if (faults.length === 0)
    return 'This call was not run, because of an error elsewhere in the same reply. Send it again if it is still needed.';
  const error = `Error: ${NOT_RUN}.\n${listed(faults)}`;
  if (!faults.every(({ code }) => FIXABLE.has(code))) return error;
  // Given the error alone, or leave to answer without a tool, a small model explains the error to the user and stops.
  const wayOut =
    mode === 'required' ? '' : ' Do not guess a value: if the conversation does not give it, ask the user.';
  return `${error}\nCall the tool again now, with this corrected.${wayOut}`;
}

const aboutReply = (faults: Finding[]) => `Error: ${NOT_USED}.\n${listed(faults)}`;

/** One result for each call or, where there is none, one message. */
export function feedbackFor(calls: Call[], faults: Finding[], toolChoice: ToolChoice): string[] {
  const general = faults.filter(({ call }) => call === undefined);
  const results = calls.map((_, index) =>
    aboutCall(
      faults.filter(({ call }) => call === index),
      toolChoice,
    ),
  );
  // Some servers refuse a user message straight after a result, so what is about no call joins the last result.
  if (general.length > 0) results.push([...results.splice(-1), aboutReply(general)].join('\n'));
  return results;
}
