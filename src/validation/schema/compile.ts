import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../core/limits.ts';
import type { JudgeSettings } from '../../core/options.ts';
import { parseExact, stringifyExact } from '../../util/json/exact.ts';
import { isContainer } from '../../util/json/value.ts';
import { LimitError, needTime, spend, tryWithin, within } from '../deadline.ts';
import { allowedFor, allowsAnyType } from './allowed.ts';
import { readGraph } from './graph.ts';
import type { Skipped } from './node.ts';
import type { JsonType } from './types.ts';
import { type Reading, validate } from './validate.ts';
import { unchecked, type Violation } from './violation.ts';

export type SchemaOptions = Pick<JudgeSettings, 'formats' | 'unknownArguments'>;

export interface Validator {
  /**
   * What is wrong with a parsed value: at most 20 violations, unless `maxViolations` says otherwise.
   * Past a limit, or past `deadline` (a `performance.now()` time), there is just one: `unchecked_call`.
   */
  validate(value: unknown, deadline?: number, maxViolations?: number): Violation[];
  /** The keywords that cannot be used. The rest of the schema is enforced. */
  skipped: readonly Skipped[];
}

/** A schema as read under each `formats` setting that has been asked for. */
type Readings = Partial<Record<SchemaOptions['formats'], Reading>>;

/** What a node and its compiled code weigh, in characters of text. */
const NODE_SIZE = 200;
const STEPS_PER_CHARACTER = 20;

const byObject = new WeakMap<object, Readings>();
const byText = new LRUCache<string, Readings>({ max: 1000, maxSize: 8 * 2 ** 20 });

function graphOf(schema: unknown, formats: SchemaOptions['formats']): Reading {
  const text = stringifyExact(schema ?? true);
  if (text.length > LIMITS.schemaLength)
    throw new LimitError(`the schema is larger than ${LIMITS.schemaLength / 2 ** 20} MiB`);
  spend(text.length * STEPS_PER_CHARACTER);
  needTime();
  const readings = byText.get(text) ?? {};
  if (!readings[formats]) {
    // A copy, because equal schemas share the graph, and a library's caller may change theirs.
    readings[formats] = { ...readGraph(parseExact(text), formats), length: text.length };
    needTime();
    byText.set(text, readings, { size: text.length + readings[formats].nodes.length * NODE_SIZE });
  }
  if (isContainer(schema)) byObject.set(schema, readings);
  return readings[formats];
}

const knownGraph = (schema: unknown, formats: SchemaOptions['formats']): Reading | undefined =>
  isContainer(schema) ? byObject.get(schema)?.[formats] : undefined;

/** Takes any JSON as a schema, and never throws. `deadline` bounds the reading of one that is new. */
export function compileSchema(
  schema: unknown,
  { formats, unknownArguments }: SchemaOptions,
  deadline?: number,
): Validator {
  const graph =
    knownGraph(schema, formats) ?? tryWithin<Reading | Violation>(deadline, () => graphOf(schema, formats), unchecked);
  if ('code' in graph) return { skipped: [], validate: () => [graph] };
  return {
    skipped: graph.skipped,
    validate: (value, deadline, maxViolations = LIMITS.faults) =>
      tryWithin(
        deadline,
        () => validate(graph, value, unknownArguments === 'reject', maxViolations),
        (reason) => [unchecked(reason)],
      ),
  };
}

/** The types that a schema allows for one argument, through references and unions. Undefined if it does not say. */
export const argumentTypes = (schema: unknown, name: string): readonly JsonType[] | undefined =>
  within(undefined, () => {
    const allowed = allowedFor((knownGraph(schema, 'lenient') ?? graphOf(schema, 'lenient')).root, name);
    return allowed.types.length === 0 || allowsAnyType(allowed) ? undefined : allowed.types;
  });
