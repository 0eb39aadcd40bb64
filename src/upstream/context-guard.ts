// When a prompt outgrows the model's context, Ollama drops the oldest messages and says nothing. The messages that a
// retry adds could so push out the user's question, and the model would then make a valid call that nobody asked for.
import { ApiError } from '../core/api-error.ts';
import type { ResponseHandler, Upstream } from '../core/http.ts';
import { ollama } from '../protocols/ollama/ollama.ts';
import type { Protocol } from '../protocols/protocol.ts';
import type { Chunks } from '../util/chunks.ts';
import { Json } from '../util/json/json.ts';
import { asArray, asNumber, asObject, asString, tryParse } from '../util/json/value.ts';
import { sizeOfRetry } from './retry-size.ts';
import type { UpstreamClient } from './upstream-client.ts';
import type { UpstreamServer } from './upstream-server.ts';

/** No version of Ollama has had a smaller default, so a shorter prompt is not worth asking about. */
const SMALLEST_DEFAULT_CONTEXT = 2048;
const LOOKUP_TIMEOUT_MS = 2000;
/** Ollama's Chat Completions replies carry this fingerprint among their first fields. */
const FINGERPRINT = Buffer.from('"fp_ollama"');
const FINGERPRINT_WITHIN_BYTES = 512;
/** Every protocol gives the size of the prompt near the end of its reply. */
const TAIL_BYTES = 1024;
const PROMPT_TOKENS = /"(?:prompt_eval_count|prompt_tokens|input_tokens)":\s*(\d+)/g;
const PROMPT_IS_TOO_LONG = /context (length|size)/i;

/** The client hears of the model's fault instead, and not of a limit that its own request kept to. */
function retryTooLong(): ApiError {
  const fields = { code: 'retry_too_long', message: "The retry would have made Ollama drop the user's message." };
  return new ApiError(400, fields, { isWithheldRetry: true });
}

const withTag = (model: string) => (/:[^/]*$/.test(model) ? model : `${model}:latest`).toLowerCase();

/** Sends one client request's attempts, but no retry that is known to push the user's last message out of the prompt. */
export class ContextGuard implements Upstream {
  readonly #client: UpstreamClient;
  readonly #server: UpstreamServer;
  readonly #protocol: Protocol;
  #firstBody?: Chunks;
  /** The end of the first reply, which is kept only if the server is Ollama. */
  #tail = '';

  constructor(client: UpstreamClient, server: UpstreamServer, protocol: Protocol) {
    this.#client = client;
    this.#server = server;
    this.#protocol = protocol;
  }

  get #isOllama(): boolean {
    return this.#protocol === ollama || this.#server.isOllama;
  }

  send(body: Chunks, handler: ResponseHandler, attempt: number): Promise<void> {
    if (this.#firstBody && this.#isOllama) return this.#sendRetry(this.#firstBody, body, handler, attempt);
    const isFirst = !this.#firstBody;
    this.#firstBody ??= body;
    return this.#client.send(body, isFirst ? this.#watching(handler) : handler, attempt);
  }

  stop(): void {
    this.#client.stop();
  }

  #watching(handler: ResponseHandler): ResponseHandler {
    let isFirstChunk = true;
    return {
      head: (status, headers) => {
        // After a refusal no model has run, so a request that is sent in another form is still the first.
        if (status === 400) this.#firstBody = undefined;
        handler.head(status, headers);
      },
      data: (chunk) => {
        if (isFirstChunk && chunk.subarray(0, FINGERPRINT_WITHIN_BYTES).includes(FINGERPRINT))
          this.#server.isOllama = true;
        isFirstChunk = false;
        if (this.#isOllama)
          this.#tail = (this.#tail + chunk.toString('latin1', Math.max(0, chunk.length - TAIL_BYTES))).slice(
            -TAIL_BYTES,
          );
        return handler.data(chunk);
      },
    };
  }

  async #sendRetry(first: Chunks, bytes: Chunks, handler: ResponseHandler, attempt: number): Promise<void> {
    const body = Json.read(bytes);
    const promptTokens = Number([...this.#tail.matchAll(PROMPT_TOKENS)].at(-1)?.[1]) || undefined;
    const size = sizeOfRetry(Json.read(first), body, this.#protocol.conversationFields, promptTokens);
    if (size && size.neededTokens > (await this.#contextLength(body, size.neededTokens))) throw retryTooLong();
    // With no earlier turn to drop, the user's message would be the first to go. Ollama can then count for us, exactly.
    if (size && !size.hasEarlierTurns && this.#protocol === ollama)
      return this.#sendUntruncated(body, handler, attempt);
    return this.#client.send(bytes, handler, attempt);
  }

  async #sendUntruncated(body: Json, handler: ResponseHandler, attempt: number): Promise<void> {
    let hasFailed = false;
    const watcher: ResponseHandler = {
      head(status, headers) {
        hasFailed = status >= 400;
        handler.head(status, headers);
      },
      data(chunk) {
        if (hasFailed && PROMPT_IS_TOO_LONG.test(chunk.toString())) throw retryTooLong();
        return handler.data(chunk);
      },
    };
    await this.#client.send(body.with({ truncate: false }).source, watcher, attempt);
  }

  /** The model has just answered, so it is loaded, and Ollama lists it with the context that it was given. */
  async #contextLength(body: Json, neededTokens: number): Promise<number> {
    const requested = this.#protocol === ollama ? asNumber(body.at('/options/num_ctx')?.parse()) : undefined;
    if (requested && requested > 0) return requested;
    if (neededTokens <= SMALLEST_DEFAULT_CONTEXT) return Number.POSITIVE_INFINITY;
    const path = this.#server.pathTo('/api/ps', '', 'server');
    const listing = await this.#client.get(LOOKUP_TIMEOUT_MS, path).catch(() => undefined);
    const model = withTag(asString(body.get('model')?.parse()) ?? '');
    const loaded = asArray(asObject(tryParse(`${listing?.body}`)).models)
      .map(asObject)
      .find(({ name }) => withTag(asString(name) ?? '') === model);
    return asNumber(loaded?.context_length) || Number.POSITIVE_INFINITY;
  }
}
