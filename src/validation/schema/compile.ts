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
import { type SizedGraph, validate } from './validate.ts';
import { unchecked, type Violation } from './violation.ts';

export type SchemaOptions = Pick<JudgeSettings, 'formats' | 'unknownArguments'>;

export interface Validator {
  /**
   * Returns what is wrong with a parsed value: at most 20 violations, unless `maxViolations` says otherwise.
   * If a limit is reached or `deadline` (a `performance.now()` time) passes, the only violation is `unchecked_call`.
   */
  validate(value: unknown, deadline?: number, maxViolations?: number): Violation[];
  /** The keywords that cannot be used. The rest of the schema is enforced. */
  skipped: readonly Skipped[];
}

/** The graphs of one schema, with one for each `formats` setting that it has been used with. */
type GraphsByFormats = Partial<Record<SchemaOptions['formats'], SizedGraph>>;

/** The cache measures its size in characters of schema text. A node and its compiled code count as this many. */
const NODE_SIZE = 200;
const STEPS_PER_CHARACTER = 20;

const byObject = new WeakMap<object, GraphsByFormats>();
const byText = new LRUCache<string, GraphsByFormats>({ max: 1000, maxSize: 8 * 2 ** 20 });

function graphOf(schema: unknown, formats: SchemaOptions['formats']): SizedGraph {
  const text = stringifyExact(schema ?? true);
  if (text.length > LIMITS.schemaLength)
    throw new LimitError(`the schema is larger than ${LIMITS.schemaLength / 2 ** 20} MiB`);
  spend(text.length * STEPS_PER_CHARACTER);
  needTime();
  const graphs = byText.get(text) ?? {};
  if (!graphs[formats]) {
    // The graph is built from a copy, because equal schemas share it and a caller of the library may change theirs.
    graphs[formats] = { ...readGraph(parseExact(text), formats), length: text.length };
    needTime();
    byText.set(text, graphs, { size: text.length + graphs[formats].nodes.length * NODE_SIZE });
  }
  if (isContainer(schema)) byObject.set(schema, graphs);
  return graphs[formats];
}

const knownGraph = (schema: unknown, formats: SchemaOptions['formats']): SizedGraph | undefined =>
  isContainer(schema) ? byObject.get(schema)?.[formats] : undefined;

/**
 * Accepts any JSON value as a schema, and never throws. `deadline` limits the time to read a schema that is not cached.
 */
export function compileSchema(
  schema: unknown,
  { formats, unknownArguments }: SchemaOptions,
  deadline?: number,
): Validator {
  const graph =
    knownGraph(schema, formats) ??
    tryWithin<SizedGraph | Violation>(deadline, () => graphOf(schema, formats), unchecked);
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

/** The types that a schema allows for one argument, following references and unions. Undefined if it gives no type. */
export const argumentTypes = (schema: unknown, name: string): readonly JsonType[] | undefined =>
  within(undefined, () => {
    const allowed = allowedFor((knownGraph(schema, 'lenient') ?? graphOf(schema, 'lenient')).root, name);
    return allowed.types.length === 0 || allowsAnyType(allowed) ? undefined : allowed.types;
  });
