import type { Call, Choice } from '../../../core/reply.ts';
import type { ModelRequest } from '../../../core/request.ts';
import type { Tool } from '../../../core/tool.ts';
import type { Json } from '../../../util/json/json.ts';
import type { Violation } from '../../../validation/schema/violation.ts';

/**
 * One small repair. `apply` returns undefined if the step does not apply, or if the input could mean more than one
 * thing.
 */
interface Step<Input extends unknown[], Output> {
  /** The step's name in events and in the `skipRepairs` setting. */
  name: string;
  apply(...input: Input): Output | undefined;
}

export type ChoiceStep = Step<[choice: Choice, request: ModelRequest], Choice>;

/** Repairs a call whose name is not declared. */
export type NameStep = Step<[call: Call, request: ModelRequest], Call[]>;

/** Repairs the text of invalid arguments. Returning the same text counts as no repair. */
export type TextStep = Step<[text: string, tool: Tool], string>;

/** A value step returns this to remove the member from its object. */
export const OMIT = Symbol('omit');

/** Repairs one value that the schema refused. */
export type ValueStep = Step<[value: Json, violation: Violation, tool: Tool], Json | typeof OMIT>;
