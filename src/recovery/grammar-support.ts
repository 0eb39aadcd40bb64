import { LRUCache } from 'lru-cache';

/** The part of a request for structured output that a server has refused. */
export type Refused = 'schema' | 'temperature';

/** After this long a server is tried again, since it may have been upgraded. */
const REMEMBERED_MS = 3_600_000;
const MODEL_LENGTH = 200;

const keyOf = (upstream: string, model: string) => `${upstream} ${model.slice(0, MODEL_LENGTH)}`;

/** Remembers which models on which servers refuse structured output, so that each costs one wasted request only. */
export class GrammarSupport {
  readonly #refusals = new LRUCache<string, Refused>({ max: 1000, ttl: REMEMBERED_MS });

  refusedBy(upstream: string, model: string): Refused | undefined {
    return this.#refusals.get(keyOf(upstream, model));
  }

  remember(upstream: string, model: string, refused: Refused): void {
    this.#refusals.set(keyOf(upstream, model), refused);
  }
}
