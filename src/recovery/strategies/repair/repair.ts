import type { Call, Choice } from '../../../core/reply.ts';
import { findTool, type Tool } from '../../../core/tool.ts';
import { Json } from '../../../util/json/json.ts';
import type { CheckContext } from '../../../validation/checks/context.ts';
import { parseArguments } from '../../../validation/checks/parse-arguments.ts';
import { wasCut } from '../../../validation/checks/truncated.ts';
import { compileSchema } from '../../../validation/schema/compile.ts';
import type { Violation } from '../../../validation/schema/violation.ts';
import { withinLimits } from '../../../validation/work.ts';
import type { ChoiceStep, NameStep, TextStep, ValueStep } from './step.ts';
import { argumentsInName } from './steps/arguments-in-name.ts';
import { codeFence } from './steps/code-fence.ts';
import { doubleEncoding } from './steps/double-encoding.ts';
import { enumCase } from './steps/enum-case.ts';
import { keyCase } from './steps/key-case.ts';
import { leakedCall } from './steps/leaked-call.ts';
import { itemWrapper, objectForList } from './steps/list-shape.ts';
import { LITERAL_STEPS } from './steps/literal-syntax.ts';
import { nullArguments } from './steps/null-arguments.ts';
import { nullForOptional } from './steps/null-for-optional.ts';
import { nullText } from './steps/null-text.ts';
import { numberForString } from './steps/number-for-string.ts';
import { parallelWrapper } from './steps/parallel-wrapper.ts';
import { quotedContainer, quotedScalar } from './steps/quoted-value.ts';
import { repeatedObject } from './steps/repeated-object.ts';
import { requiredCall } from './steps/required-call.ts';
import { toolName } from './steps/tool-name.ts';
import { trailingTokens } from './steps/trailing-tokens.ts';
import { wrapperObject } from './steps/wrapper-object.ts';
import { repairValues } from './values.ts';

/** For calls that were written as text. The first that applies is used. */
const CHOICE_STEPS: ChoiceStep[] = [leakedCall, requiredCall];
const NAME_STEPS: NameStep[] = [toolName, argumentsInName, parallelWrapper];
/** For arguments that are not a JSON object. */
const SYNTAX_STEPS: TextStep[] = [
  codeFence,
  doubleEncoding,
  repeatedObject,
  trailingTokens,
  nullArguments,
  ...LITERAL_STEPS,
];
/** For an object that the schema refuses. */
const SHAPE_STEPS: TextStep[] = [wrapperObject, keyCase];
const VALUE_STEPS: ValueStep[] = [
  quotedScalar,
  quotedContainer,
  numberForString,
  nullForOptional,
  enumCase,
  nullText,
  itemWrapper,
  objectForList,
];

/** Every step, in the order in which they run. */
export const REPAIR_STEPS: readonly { name: string }[] = [
  ...CHOICE_STEPS,
  ...NAME_STEPS,
  ...SYNTAX_STEPS,
  ...SHAPE_STEPS,
  ...VALUE_STEPS,
];

/** Repairing a value can show more inside it: a quoted list of objects with quoted numbers takes two rounds. */
const MAX_ROUNDS = 6;

/** The repair of one choice. */
class Repair {
  readonly used = new Set<string>();
  readonly #context: CheckContext;
  readonly #skip: readonly string[];

  constructor(context: CheckContext, skip: readonly string[]) {
    this.#context = context;
    this.#skip = skip;
  }

  repairChoice(choice: Choice): Choice {
    const lifted = this.#liftCalls(choice);
    const calls = lifted.calls.flatMap((call) => this.#repairName(call)).map((call) => this.#repairArguments(call));
    return { ...lifted, calls };
  }

  #liftCalls(choice: Choice): Choice {
    for (const step of CHOICE_STEPS) {
      const lifted = this.#isOn(step) && step.apply(choice, this.#context.request);
      if (!lifted) continue;
      this.used.add(step.name);
      return lifted;
    }
    return choice;
  }

  #isOn({ name }: { name: string }): boolean {
    return !this.#skip.includes(name);
  }

  #repairName(call: Call): Call[] {
    const { tools, moreToolsUpstream } = this.#context.request;
    if (moreToolsUpstream || findTool(tools, call)) return [call];
    for (const step of NAME_STEPS) {
      const calls = this.#isOn(step) && step.apply(call, this.#context.request);
      if (!calls) continue;
      this.used.add(step.name);
      return calls;
    }
    return [call];
  }

  #repairArguments(call: Call): Call {
    const tool = findTool(this.#context.request.tools, call);
    if (tool?.kind !== 'function' || call.kind !== 'function') return call;

    let text = call.arguments;
    let violations = this.#check(text, tool);
    const update = (repaired: string) => {
      if (repaired !== text) violations = this.#check(repaired, tool);
      text = repaired;
    };
    if (!violations) update(this.#repairText(text, tool, SYNTAX_STEPS));
    if (violations?.length) update(this.#repairText(text, tool, SHAPE_STEPS));
    const repairing = { tool, steps: VALUE_STEPS.filter((step) => this.#isOn(step)), used: this.used };
    for (let round = 0; round < MAX_ROUNDS && violations?.length; round++) {
      const repaired = repairValues(Json.read(text.trim() || '{}'), violations, repairing);
      if (!repaired) break;
      update(repaired.text);
    }
    return text === call.arguments ? call : { ...call, arguments: text };
  }

  #repairText(start: string, tool: Tool, steps: readonly TextStep[]): string {
    return steps.reduce((text, step) => {
      // Blank text would count as `{}`, which the model did not write.
      const repaired = this.#isOn(step) && step.apply(text, tool);
      if (!repaired || repaired === text || repaired.trim() === '') return text;
      this.used.add(step.name);
      return repaired;
    }, start);
  }

  /** All that the schema refuses, or undefined if the text is not exactly one object. */
  #check(text: string, { schema }: Tool): Violation[] | undefined {
    const parsed = parseArguments(text);
    if ('code' in parsed) return undefined;
    return compileSchema(schema, this.#context.options).validate(parsed.value, Number.POSITIVE_INFINITY);
  }
}

/**
 * Repairs what has only one reading, and names the steps that did it. Valid calls are left as they are.
 * The result is a candidate: it may still be invalid, so it must go through every check again.
 */
export function repairChoice(
  choice: Choice,
  context: CheckContext,
  skip: readonly string[],
): { choice: Choice; steps: string[] } | undefined {
  if (wasCut(choice, context)) return undefined;
  const repair = new Repair(context, skip);
  // Arguments that are past a stated limit cannot be checked, so no repair of them could be delivered.
  const repaired = withinLimits(
    () => repair.repairChoice(choice),
    () => undefined,
  );
  return repaired && repair.used.size > 0 ? { choice: repaired, steps: [...repair.used] } : undefined;
}
