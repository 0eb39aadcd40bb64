// The entry point of a worker thread. Each task unpacks its input and calls the function that the main thread would.
import { parseExact } from '../../util/json/exact.ts';
import { type ChoiceVerdict, type JudgedPart, judge } from '../../validation/judge.ts';
import { lintTool } from '../../validation/lint/lint-tool.ts';
import { compileSchema, type SchemaOptions } from '../../validation/schema/compile.ts';
import { tryWithShare } from '../../validation/work.ts';
import { repairChoices } from '../strategies/repair/repair-choices.ts';
import { type SentTool, type SentValidation, unpackTool, unpackValidation } from './messages.ts';

const TASKS = {
  judge: (input: { reply: JudgedPart; validation: SentValidation }) =>
    judge(input.reply, unpackValidation(input.validation)),
  repair: (input: {
    reply: JudgedPart;
    verdicts: ChoiceVerdict[];
    validation: SentValidation;
    skip: readonly string[];
  }) => repairChoices({ ...input, validation: unpackValidation(input.validation) }, input.skip),
  validate: ({ tool, text, options }: { tool: SentTool; text: string; options: SchemaOptions }) =>
    compileSchema(unpackTool(tool).schema, options)
      .validate(parseExact(text), Number.POSITIVE_INFINITY)
      .map(({ code, path }) => ({ code, path })),
  lint: (tool: SentTool) => lintTool(unpackTool(tool)),
};

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>[0];
export type TaskResult<Name extends TaskName> = ReturnType<(typeof TASKS)[Name]>;

export interface Job {
  name: TaskName;
  input: unknown;
  /** The share of the limits on work that the task may use. */
  share: number;
  /** Shared with the main thread, and set to 1 when the task leaves the queue. */
  hasStarted: Int32Array;
}

export default function runJob({ name, input, share, hasStarted }: Job): { result: unknown } | undefined {
  Atomics.store(hasStarted, 0, 1);
  return tryWithShare(share, () => TASKS[name](input as never));
}
