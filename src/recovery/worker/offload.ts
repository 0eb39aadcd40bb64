// The proxy's way to run a check. Small, simple input is checked at once, and the rest in a worker thread, so that no
// request delays another. Both run the same code under the same limits, and give the same result.
import type { Tool } from '../../core/tool.ts';
import { parseExact } from '../../util/json/exact.ts';
import { uncheckedFinding } from '../../validation/checks/context.ts';
import { type ChoiceVerdict, type JudgedPart, judge, type ValidationContext } from '../../validation/judge.ts';
import type { LintProblem } from '../../validation/lint/problem.ts';
import { compileSchema, type SchemaOptions } from '../../validation/schema/compile.ts';
import type { Violation } from '../../validation/schema/violation.ts';
import { LimitError, MAIN_THREAD_SHARE, tryWithShare } from '../../validation/work.ts';
import { type JudgedReply, type RepairedReply, repairChoices } from '../strategies/repair/repair-choices.ts';
import { packReply, packTool, packValidation, unpackChoices } from './messages.ts';
import type { TaskInput, TaskName, TaskResult } from './tasks.ts';

/** The most characters that each task takes on the main thread. Repair and lint do far more for each than a check. */
const MAIN_THREAD_LENGTH: Record<TaskName, number> = {
  judge: 2 ** 18,
  validate: 2 ** 18,
  repair: 2 ** 15,
  lint: 2 ** 15,
};
const MAIN_THREAD_CALLS = 128;

/** The characters that a check of the reply reads. Reasoning is searched only when a choice has nothing else. */
function lengthOf({ choices }: JudgedPart): number {
  let length = 0;
  for (const { text, reasoning, calls } of choices) {
    if (calls.length > MAIN_THREAD_CALLS) return Number.POSITIVE_INFINITY;
    length += text.length + (calls.length === 0 && !/\S/.test(text) ? reasoning.length : 0);
    for (const call of calls) length += call.name.length + call.arguments.length;
  }
  return length;
}

const tryHere = <Result>(name: TaskName, length: number, work: () => Result) =>
  length <= MAIN_THREAD_LENGTH[name] ? tryWithShare(MAIN_THREAD_SHARE, work) : undefined;

async function inWorker<Name extends TaskName>(
  name: Name,
  input: TaskInput<Name>,
  ifStopped: (reason: string) => TaskResult<Name>,
): Promise<TaskResult<Name>> {
  const { runInWorker } = await import('./pool.ts');
  try {
    return await runInWorker(name, input);
  } catch (error) {
    if (error instanceof LimitError) return ifStopped(error.message);
    throw error;
  }
}

export async function judgeAsync(reply: JudgedPart, validation: ValidationContext): Promise<ChoiceVerdict[]> {
  const done = tryHere('judge', lengthOf(reply), () => judge(reply, validation));
  if (done) return done.result;
  return inWorker('judge', { reply: packReply(reply), validation: packValidation(validation) }, (reason) =>
    reply.choices.map(() => ({ faults: [uncheckedFinding(reason)], suspicions: [], ignored: [] })),
  );
}

export async function repairAsync(failed: JudgedReply, skip: readonly string[]): Promise<RepairedReply | undefined> {
  const { reply, verdicts, validation } = failed;
  const done = tryHere('repair', lengthOf(reply), () => repairChoices(failed, skip));
  if (done) return done.result;
  const input = { reply: packReply(reply), verdicts, validation: packValidation(validation), skip };
  const repaired = await inWorker('repair', input, () => undefined);
  return repaired && { ...repaired, choices: unpackChoices(repaired.choices, reply) };
}

/** Every violation of a tool's schema by `text`, which must be JSON. */
export async function validateAsync(
  tool: Tool,
  text: string,
  { formats, unknownArguments }: SchemaOptions,
): Promise<Pick<Violation, 'code' | 'path'>[]> {
  const options = { formats, unknownArguments };
  const validate = () => compileSchema(tool.schema, options).validate(parseExact(text), Number.POSITIVE_INFINITY);
  const done = tryHere('validate', text.length, validate);
  if (done) return done.result;
  return inWorker('validate', { tool: packTool(tool), text, options }, () => [{ code: 'unchecked_call', path: '' }]);
}

export async function lintAsync(tool: Tool): Promise<LintProblem[]> {
  const { lintTool } = await import('../../validation/lint/lint-tool.ts');
  const sent = packTool(tool);
  const done = tryHere('lint', sent.schema?.length ?? 0, () => lintTool(tool));
  return done ? done.result : inWorker('lint', sent, () => []);
}
