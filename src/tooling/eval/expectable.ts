// A case whose expected value the tool's own schema forbids can never be passed, and would count against every model.
import { Json } from '../../util/json/json.ts';
import { childPointer, valueAt } from '../../util/json/pointer.ts';
import { isObject } from '../../util/json/value.ts';
import { compileSchema } from '../../validation/schema/compile.ts';
import type { Violation } from '../../validation/schema/violation.ts';
import { isOperator, readPattern } from './pattern.ts';

/** One value that a pattern accepts. */
class Example {
  /** The `$like` patterns in it, by the JSON Pointer of the text that stands for each. */
  readonly likes = new Map<string, Json>();
  /** Some `$oneOf` has an alternative after the one that was taken. */
  hasNext = false;
  readonly value: unknown;
  readonly #choice: number;

  /** Each `$oneOf` gives its alternative at `choice`, or its last. */
  constructor(pattern: Json, choice: number) {
    this.#choice = choice;
    this.value = this.#valueOf(pattern, '');
  }

  #valueOf(pattern: Json, path: string): unknown {
    const members = pattern.members();
    if (pattern.kind === 'array') return members.map(({ key, value }) => this.#valueOf(value, childPointer(path, key)));
    if (pattern.kind !== 'object') return pattern.parse();
    const operator = members.find(({ key }) => isOperator(key));
    if (!operator) {
      const named = members.map(({ key, value }) => [key.replace(/^\$/, ''), value] as const);
      return Object.fromEntries(named.map(([key, value]) => [key, this.#valueOf(value, childPointer(path, key))]));
    }
    if (operator.key === '$like') this.likes.set(path, pattern);
    if (operator.key !== '$oneOf') return this.#valueOf(operator.value, path);
    const alternatives = operator.value.items();
    this.hasNext ||= this.#choice < alternatives.length - 1;
    const alternative = alternatives[this.#choice] ?? alternatives.at(-1);
    return alternative && this.#valueOf(alternative, path);
  }
}

const neverRefused = (): never => {
  throw new Error('a pattern was read before it was validated');
};

/** A pattern need not name every key of an object, and the text of a `$like` only stands for the real value. */
function counts({ code, path, allowed }: Violation, example: Example): boolean {
  if (code === 'wrong_type' || code === 'unexpected_argument') return true;
  if (code !== 'invalid_value' || isObject(valueAt(example.value, path))) return false;
  const like = example.likes.get(path);
  if (!like) return true;
  const matches = readPattern(like, '', neverRefused);
  return allowed !== undefined && !allowed.some((value) => matches(Json.of(value)));
}

/** What `schema` says against the expected arguments, if it says it whichever alternatives are taken. */
export function forbiddenValue(pattern: Json, schema: unknown): Violation | undefined {
  const validator = compileSchema(schema, { formats: 'lenient', unknownArguments: 'schema' });
  let common: Violation[] | undefined;
  for (let choice = 0; ; choice++) {
    const example = new Example(pattern, choice);
    const found = validator.validate(example.value).filter((violation) => counts(violation, example));
    common = common?.filter(({ path }) => found.some((other) => other.path === path)) ?? found;
    if (!example.hasNext) return common[0];
  }
}
