import { createHash } from 'node:crypto';
import type { RecordedCall, RequestDone } from '../core/events.ts';
import { stringifyExact } from '../util/json/exact.ts';

export interface StoredSchema {
  hash: string;
  json: string;
}

/** In characters. One request's texts and schemas share `request`; once that is spent, each text keeps `least`. */
const KEPT = { one: 2 ** 18, request: 2 ** 20, least: 400 };
const ITEMS_KEPT = 128;

/** Undefined for a schema that is too large or too deep to keep. */
function writeSchema(schema: unknown): StoredSchema | undefined {
  try {
    const json = stringifyExact(schema);
    if (json.length > KEPT.one) return undefined;
    return { hash: createHash('sha256').update(json).digest('base64url').slice(0, 22), json };
  } catch {
    return undefined;
  }
}

/** The event as JSON of bounded length. Many requests share a schema, so each is set aside and named by its hash. */
export function clipEvent(event: RequestDone): { json: string; schemas: StoredSchema[] } {
  const schemas = new Map<unknown, StoredSchema | undefined>();
  let room = KEPT.request;

  function clip(text: string): string {
    const limit = Math.max(KEPT.least, Math.min(KEPT.one, room));
    room -= Math.min(text.length, limit);
    return text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
  }

  function setAside(schema: unknown): string | undefined {
    if (!schemas.has(schema)) {
      schemas.set(schema, room > 0 ? writeSchema(schema) : undefined);
      room -= schemas.get(schema)?.json.length ?? 0;
    }
    return schemas.get(schema)?.hash;
  }

  function clipCall(call: RecordedCall) {
    const kept = call.arguments && clip(call.arguments);
    const schema = call.schema === undefined ? undefined : setAside(call.schema);
    return { ...call, arguments: kept, schema, clipped: kept !== call.arguments || undefined };
  }

  const json = JSON.stringify(event, (key, value: unknown) => {
    if (typeof value === 'string') return key === 'arguments' ? value : clip(value);
    if (!Array.isArray(value) || key === 'attempts') return value;
    const items = value.slice(0, ITEMS_KEPT);
    return key === 'calls' ? items.map(clipCall) : items;
  });
  return { json, schemas: [...schemas.values()].filter((schema) => schema !== undefined) };
}
