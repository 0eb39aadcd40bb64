import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../core/limits.ts';
import type { JudgeSettings } from '../../core/options.ts';
import { parseExact, stringifyExact } from '../../util/json/exact.ts';
import { isContainer } from '../../util/json/value.ts';
import { countedApart, countedTogether, LimitError, leaveMainThread, withinLimits } from '../work.ts';
import { allowedFor, allowsAnyType } from './allowed.ts';
import { type Graph, readGraph } from './graph.ts';
import type { Node, Skipped } from './node.ts';
import type { JsonType } from './types.ts';
import { type CompiledGraph, validate } from './validate.ts';
import { unchecked, type Violation } from './violation.ts';

export type SchemaOptions = Pick<JudgeSettings, 'formats' | 'unknownArguments'>;

export interface Validator {
  /**
   * Returns what is wrong with a parsed value: at most 20 violations, unless `maxViolations` says otherwise.
   * If a limit is reached, the only violation is `unchecked_call`.
   */
  validate(value: unknown, maxViolations?: number): Violation[];
  /** The keywords that cannot be used. The rest of the schema is enforced. */
  skipped: readonly Skipped[];
}

/** The graphs of one schema, with one for each `formats` setting that it has been used with. */
type GraphsByFormats = Partial<Record<SchemaOptions['formats'], CompiledGraph>>;

/** The cache measures its size in characters of schema text. A node and its compiled code count as this many. */
const NODE_SIZE = 200;
const MAIN_THREAD_LENGTH = 64 * 1024;

const byObject = new WeakMap<object, GraphsByFormats>();
const byText = new LRUCache<string, GraphsByFormats>({ max: 1000, maxSize: 8 * 2 ** 20 });

/** Under these keywords, a subschema that accepts more can make the whole schema accept less. */
const canInvert = ({ edges, asserts }: Node): boolean =>
  Boolean(edges.not ?? edges.if ?? edges.oneOf ?? edges.patternProperties) || asserts.maxContains !== undefined;

function compileGraph(document: unknown, formats: SchemaOptions['formats']): CompiledGraph {
  const graph = countedApart(() => readGraph(document, formats));
  const size = graph.nodes.reduce((sum, { asserts }) => sum + 1 + (asserts.enum?.length ?? 0), 0);
  if (!graph.nodes.some(canInvert)) return { ...graph, size };
  let literal: Graph | undefined;
  const readLiterally = () => readGraph(document, formats === 'off' ? 'off' : 'strict', [], true);
  return { ...graph, size, toTheLetter: () => (literal ??= countedApart(readLiterally)) };
}

function graphOf(schema: unknown, formats: SchemaOptions['formats']): CompiledGraph {
  const text = stringifyExact(schema ?? true);
  if (text.length > LIMITS.schemaLength)
    throw new LimitError(`the schema is larger than ${LIMITS.schemaLength / 2 ** 20} MiB`);
  if (text.length > MAIN_THREAD_LENGTH) leaveMainThread();
  const graphs = byText.get(text) ?? {};
  if (!graphs[formats]) {
    // The graph is built from a copy, because equal schemas share it and a caller of the library may change theirs.
    graphs[formats] = compileGraph(parseExact(text), formats);
    byText.set(text, graphs, { size: text.length + graphs[formats].nodes.length * NODE_SIZE });
  }
  if (isContainer(schema)) byObject.set(schema, graphs);
  return graphs[formats];
}

const knownGraph = (schema: unknown, formats: SchemaOptions['formats']): CompiledGraph | undefined =>
  isContainer(schema) ? byObject.get(schema)?.[formats] : undefined;

/** Accepts any JSON value as a schema. One that exceeds a limit refuses every value as unchecked. */
export function compileSchema(schema: unknown, { formats, unknownArguments }: SchemaOptions): Validator {
  const graph =
    knownGraph(schema, formats) ?? withinLimits<CompiledGraph | Violation>(() => graphOf(schema, formats), unchecked);
  if ('code' in graph) return { skipped: [], validate: () => [graph] };
  return {
    skipped: graph.skipped,
    validate: (value, maxViolations = LIMITS.faults) =>
      withinLimits(
        () => validate(graph, value, unknownArguments === 'reject', maxViolations),
        (reason) => [unchecked(reason)],
      ),
  };
}

/** The types that a schema allows for one argument, following references and unions. Undefined if it gives no type. */
export const argumentTypes = (schema: unknown, name: string): readonly JsonType[] | undefined =>
  countedTogether(() => {
    const allowed = allowedFor((knownGraph(schema, 'lenient') ?? graphOf(schema, 'lenient')).root, name);
    return allowed.types.length === 0 || allowsAnyType(allowed) ? undefined : allowed.types;
  });
