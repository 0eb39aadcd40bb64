/** Every code of a fault or a suspicion, with a description that holds no value from the call. */
export const FAULTS = {
  unknown_tool: 'the tool is not declared',
  malformed_arguments: 'the arguments are not exactly one JSON object',
  truncated_call: 'the call was cut off',
  missing_argument: 'a required argument is missing',
  wrong_type: 'an argument has the wrong type',
  unexpected_argument: 'an argument is not declared',
  invalid_value: 'an argument has a value that the schema does not allow',
  tool_choice_violated: 'the reply goes against tool_choice',
  unchecked_call: 'checking the call would pass a limit',
  leaked_call: 'a call was written as text',
  unparsed_call: 'the server could not read the call',
  denied_tool: 'the tool is not allowed here',
  unmet_gate: 'a required check has not passed',
  repeated_call: 'the same call keeps giving the same result',
  step_limit: 'the turn has had too many rounds of calls',
  empty_reply: 'the reply has neither an answer nor a call',
  missing_call: 'the reply announces a call and makes none',
  duplicate_calls: 'the reply has many copies of one call',
  corrupt_argument: "an argument holds what looks like a model's markup",
} as const;

export type FaultCode = keyof typeof FAULTS;

/** What is wrong with a reply, as clients and the log see it. */
export interface Fault {
  code: FaultCode;
  /** The name that the model called, or null if the fault is not about one tool. */
  tool: string | null;
  /** The JSON Pointer of the argument, or null if the fault is not about an argument. */
  path: string | null;
  /** Written for the model to act on, such as `/count must be an integer, got the string "42"`. */
  message: string;
}

/** A fault with what feedback and the inspector need to place it. */
export interface Finding extends Fault {
  /** The position of the call among its choice's calls. Absent if there is no call to answer. */
  call?: number;
  /** The JSON Pointer of the piece of the tool's schema that refused the value. */
  schemaPath?: string;
  /** One of the operator's rules found it. A pinned schema does so under the same codes as the request's own. */
  fromRule?: true;
  /** It is a guess about a reply that breaks nothing. It is worth another attempt, and never becomes an error. */
  suspected?: true;
}

const NEVER_IGNORED: ReadonlySet<string> = new Set<FaultCode>([
  'truncated_call',
  'unchecked_call',
  'denied_tool',
  'unmet_gate',
  'repeated_call',
  'step_limit',
]);

/** Whether `ignore` or `onExhausted: pass` may let it through. A cut or unchecked call or a broken rule never passes. */
export const isIgnorable = ({ code, fromRule }: { code: string; fromRule?: true }): boolean =>
  !fromRule && !NEVER_IGNORED.has(code);

export const toFault = ({ code, tool, path, message }: Fault): Fault => ({ code, tool, path, message });

/** The fault as one line that names its tool. */
export const describeFault = ({ tool, message }: Fault): string => (tool ? `${tool}: ${message}` : message);
