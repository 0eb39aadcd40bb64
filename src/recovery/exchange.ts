import type { ApiError } from '../core/api-error.ts';
import type { Outcome } from '../core/events.ts';
import type { HeaderMap } from '../core/http.ts';
import type { Reply } from '../core/reply.ts';
import { withNumberedIds } from '../protocols/common/numbered-ids.ts';
import { DeferredFrames } from '../streaming/deferred-frames.ts';
import { type Responder, verdictHeaders } from '../streaming/responder.ts';
import { type FrameSink, NO_SINK, ResponseReader, type UpstreamReply } from '../streaming/response-reader.ts';
import type { AttemptRecorder } from './attempt-recorder.ts';
import type { RequestContext } from './request-context.ts';
import type { Candidate, UpstreamRequest } from './strategy.ts';
import { withAllUsage } from './sum-usage.ts';

/** Sends one client request's upstream requests, and keeps track of which response the client is being shown. */
export class Exchange {
  readonly #context: RequestContext;
  readonly #responder: Responder;
  readonly #recorder: AttemptRecorder;
  /** Every reply so far, oldest first. */
  readonly #replies: Reply[] = [];
  /** The response whose frames the responder has, until that is discarded. */
  #shown?: UpstreamReply;
  #deferred?: Map<UpstreamReply, DeferredFrames>;
  #requestCount = 0;

  constructor(context: RequestContext, responder: Responder, recorder: AttemptRecorder) {
    this.#context = context;
    this.#responder = responder;
    this.#recorder = recorder;
  }

  /** False once a request has been refused, or has had side effects upstream that asking again could repeat. */
  get isRepeatable(): boolean {
    return !this.#replies.some(({ unrepeatable }) => unrepeatable);
  }

  isFirstReply(reply: Reply): boolean {
    return reply === this.#replies[0];
  }

  /** Once the client has a stored reply's id, its next turn continues from that reply, so no other may replace it. */
  canReplace(reply: Reply): boolean {
    return !(reply.stored && this.#responder.showsAttempt);
  }

  /** Asks for a reply whose text goes to the client as it comes, in place of the one that is being shown. */
  async ask(request: UpstreamRequest): Promise<Candidate> {
    this.#discardShown();
    const response = await this.#send(request, this.#responder);
    this.#shown = response;
    return { reply: response.reply, response, body: request.body };
  }

  /** Asks for a reply that replaces the one being shown only if it is delivered. Until then either can be. */
  async askDeferred(request: UpstreamRequest): Promise<Candidate> {
    const frames = new DeferredFrames();
    const response = await this.#send(request, frames);
    this.#deferred = (this.#deferred ?? new Map()).set(response, frames);
    return { reply: response.reply, response, body: request.body };
  }

  async askUnseen(request: UpstreamRequest): Promise<Reply> {
    return (await this.#send(request, NO_SINK)).reply;
  }

  async deliver({ reply, response }: Candidate, outcome: Outcome): Promise<void> {
    const deferred = this.#deferred?.get(response);
    if (deferred) {
      this.#discardShown();
      deferred.replayTo(this.#responder);
      this.#shown = response;
    }
    // A discarded stream and an error's body cannot be sent as they came, so then the reply is written anew.
    const source = (response.isStream ? response === this.#shown : !response.refusal) ? response : undefined;
    this.#recorder.delivered(reply);
    await this.#responder.deliver(this.#finished(reply, response), source, this.#headers(outcome));
  }

  /** Delivers a reply of our own making in the place of a rejected one. */
  async deliverInstead(reply: Reply, { response }: Candidate): Promise<void> {
    this.#discardShown();
    await this.#responder.deliver(this.#finished(reply, response), undefined, this.#headers('rejected'));
  }

  reject(error: ApiError): void {
    this.#discardShown();
    this.#responder.fail(error, this.#headers('rejected'));
  }

  async #send(
    { body, upstream = this.#context.upstream, feedback }: UpstreamRequest,
    sink: FrameSink,
  ): Promise<UpstreamReply> {
    const bodyBytes = body === this.#context.request.body ? 0 : body.source.length;
    let heldBytes = this.#responder.heldBytes;
    for (const frames of this.#deferred?.values() ?? []) heldBytes += frames.heldBytes;
    const reader = new ResponseReader(this.#context, sink, bodyBytes + heldBytes);
    if (this.#requestCount > 0) this.#responder.noteRetry();
    this.#recorder.sending(feedback);
    const response = await reader.read(upstream, body.source, ++this.#requestCount);
    this.#replies.push(response.reply);
    this.#recorder.received(response);
    return response;
  }

  #discardShown(): void {
    if (this.#shown) this.#responder.discard(this.#shown.reply);
    this.#shown = undefined;
  }

  /** The reply with what it must take from the other attempts, and what the client's next turn needs. */
  #finished(reply: Reply, { reply: original }: UpstreamReply): Reply {
    const { protocol, request, settings } = this.#context;
    const first = this.#replies[0] as Reply;
    let continuable = reply === first ? reply : withNumberedIds(reply, this.#replies, request.body);
    if (reply !== original) continuable = protocol.afterEdit?.(continuable, request) ?? continuable;
    if (this.#replies.length < 2) return continuable;
    if (first !== original) continuable = protocol.afterRetry?.(continuable, first) ?? continuable;
    const others = this.#replies.filter((other) => other !== original);
    return settings.usage === 'sum' ? withAllUsage(continuable, others) : continuable;
  }

  #headers(outcome: Outcome): HeaderMap {
    return verdictHeaders(outcome, this.#recorder.attempts.length);
  }
}
