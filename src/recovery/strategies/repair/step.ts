import type { Call, Choice } from '../../../core/reply.ts';
import type { ModelRequest } from '../../../core/request.ts';
import type { Tool } from '../../../core/tool.ts';
import type { Json } from '../../../util/json/json.ts';
import type { Violation } from '../../../validation/schema/violation.ts';

/** One small repair. It gives nothing where it does not apply, or where there is more than one reading. */
interface Step<Input extends unknown[], Output> {
  /** What events and the `skipRepairs` setting call it. */
  name: string;
  apply(...input: Input): Output | undefined;
}

export type ChoiceStep = Step<[choice: Choice, request: ModelRequest], Choice>;

/** Is given a call whose name is not declared. */
export type NameStep = Step<[call: Call, request: ModelRequest], Call[]>;

/** Is given the text of arguments that are not valid. Giving the same text back counts as nothing. */
export type TextStep = Step<[text: string, tool: Tool], string>;

/** What a value step gives to remove an object's member. */
export const OMIT = Symbol('omit');

/** Is given a value that the schema refused. */
export type ValueStep = Step<[value: Json, violation: Violation], Json | typeof OMIT>;
