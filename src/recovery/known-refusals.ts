import { LRUCache } from 'lru-cache';

/** What a server has refused: structured output, a temperature beside it, or the schemas of some tools or of a given list. */
export type Refused = 'grammar' | 'temperature' | 'schemas' | `schemas ${string}`;

/** A model on a server. */
interface Asked {
  about: { upstream: string };
  request: { model: string };
}

/** After this long a server is tried again, since it may have been upgraded. */
const REMEMBERED_MS = 3_600_000;
const MODEL_LENGTH = 200;

const keyOf = ({ about, request }: Asked, refused: Refused) =>
  `${about.upstream}\n${refused}\n${request.model.slice(0, MODEL_LENGTH)}`;

/** Remembers what each model on each server has refused, so that a refusal costs one wasted request only. */
export class KnownRefusals {
  readonly #refusals = new LRUCache<string, true>({ max: 1000, ttl: REMEMBERED_MS });

  has(asked: Asked, refused: Refused): boolean {
    return this.#refusals.size > 0 && this.#refusals.has(keyOf(asked, refused));
  }

  add(asked: Asked, refused: Refused): void {
    this.#refusals.set(keyOf(asked, refused), true);
  }
}
