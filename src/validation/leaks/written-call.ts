export interface Parameter {
  key: string;
  text: string;
  /** `literal` is JSON or Python. An `untyped` value takes its type from the tool's schema. */
  form: 'string' | 'literal' | 'untyped';
}

/** The text of an object, or one parameter for each argument. */
export type WrittenArguments = string | Parameter[];

/** A call as the model wrote it. Nothing about it has been checked. */
export interface WrittenCall {
  name: string;
  /** Absent if the arguments are incomplete or have more than one reading. */
  arguments?: WrittenArguments;
  /** Data or code often has the same form, so only markup around it can show that it is a call. */
  isWeak?: boolean;
}
