import { createHash } from 'node:crypto';
import type { RecordedCall, RequestDone } from '../core/events.ts';
import { stringifyExact } from '../util/json/exact.ts';
import { isContainer } from '../util/json/value.ts';
import { clip } from '../util/text/clip.ts';

export interface StoredSchema {
  hash: string;
  json: string;
}

/**
 * These limits are in characters. `one` limits a single text or schema, and `request` limits all of a request's
 * together. Once that is spent, each further text is cut to `least`.
 */
const KEPT = { one: 2 ** 18, request: 2 ** 20, least: 400 };
export const ITEMS_KEPT = 128;

/** Returns undefined for a schema that is too large or too deeply nested to keep. */
function writeSchema(schema: unknown): StoredSchema | undefined {
  try {
    const json = stringifyExact(schema);
    if (json.length > KEPT.one) return undefined;
    return { hash: createHash('sha256').update(json).digest('base64url').slice(0, 22), json };
  } catch {
    return undefined;
  }
}

/** Requests with equal tools share their schemas, so each is written once. */
const written = new WeakMap<object, StoredSchema | undefined>();

function storedSchema(schema: unknown): StoredSchema | undefined {
  if (!isContainer(schema)) return writeSchema(schema);
  if (!written.has(schema)) written.set(schema, writeSchema(schema));
  return written.get(schema);
}

/**
 * Serialises the event as JSON of bounded length. Many requests share a schema, so schemas are returned separately, and
 * the JSON refers to each by its hash.
 */
export function clipEvent(event: RequestDone): { json: string; schemas: StoredSchema[] } {
  const schemas = new Map<unknown, StoredSchema | undefined>();
  let room = KEPT.request;

  function clipToRoom(text: string): string {
    const limit = Math.max(KEPT.least, Math.min(KEPT.one, room));
    room -= Math.min(text.length, limit);
    return clip(text, limit);
  }

  function setAside(schema: unknown): string | undefined {
    if (schema === undefined) return undefined;
    if (!schemas.has(schema)) {
      schemas.set(schema, room > 0 ? storedSchema(schema) : undefined);
      room -= schemas.get(schema)?.json.length ?? 0;
    }
    return schemas.get(schema)?.hash;
  }

  function clipCall(call: RecordedCall) {
    const kept = call.arguments && clipToRoom(call.arguments);
    const [schema, pinnedSchema] = [setAside(call.schema), setAside(call.pinnedSchema)];
    return { ...call, arguments: kept, schema, pinnedSchema, clipped: kept !== call.arguments || undefined };
  }

  const clipCalls = ({ calls }: { calls: RecordedCall[] }) => ({
    calls: calls.slice(0, ITEMS_KEPT).map(clipCall),
    omittedCalls: calls.length > ITEMS_KEPT ? calls.length - ITEMS_KEPT : undefined,
  });

  function clipOther(key: string, value: unknown): unknown {
    if (typeof value === 'string') return key === 'arguments' ? value : clipToRoom(value);
    return Array.isArray(value) && key !== 'attempts' ? value.slice(0, ITEMS_KEPT) : value;
  }

  const attempts = event.attempts.map((attempt) => ({
    ...attempt,
    ...clipCalls(attempt),
    repair: attempt.repair && { ...attempt.repair, ...clipCalls(attempt.repair) },
  }));
  // A replacer makes JSON.stringify several times slower, and nearly every event fits without one.
  const whole = JSON.stringify({ ...event, attempts });
  const json = whole.length <= KEPT.one ? whole : JSON.stringify({ ...event, attempts }, clipOther);
  return { json, schemas: [...schemas.values()].filter((schema) => schema !== undefined) };
}
