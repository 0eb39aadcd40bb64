// The interface between the attempt loop and the ways of recovering from an invalid reply.
import type { DropReason } from '../core/events.ts';
import type { Upstream } from '../core/http.ts';
import type { Reply } from '../core/reply.ts';
import type { UpstreamReply } from '../streaming/response-reader.ts';
import type { Json } from '../util/json/json.ts';
import type { ChoiceVerdict, ValidationContext } from '../validation/judge.ts';
import type { RequestContext } from './request-context.ts';

/** A reply that the client gets if the judge finds nothing wrong with it. */
export interface Candidate {
  reply: Reply;
  /** The upstream's response that `reply` is, or that a strategy edited to make it. */
  response: UpstreamReply;
  /** The body of the request that got that response. */
  body: Json;
  /** The repair steps that made it. */
  repairSteps?: string[];
}

export interface JudgedCandidate extends Candidate {
  /** One for each choice. */
  verdicts: ChoiceVerdict[];
  validation: ValidationContext;
}

export interface UpstreamRequest {
  body: Json;
  /** The request's own upstream, unless this is set. */
  upstream?: Upstream;
  /** What the body tells the model about the failed attempt, for the record. */
  feedback?: string[];
}

/** What a strategy may know and do. Both ways of asking throw an ApiError if the upstream fails. */
export interface StrategyContext extends Omit<RequestContext, 'client' | 'sink'> {
  /** The client's request as it first went upstream, which is after rules have narrowed it. */
  firstBody: Json;
  /** Asks for a reply to replace the failed one. Gives nothing if the client has seen too much for that to be safe. */
  retry(request: UpstreamRequest): Promise<Candidate | undefined>;
  /** Asks for a reply that only the strategy reads. The client sees none of it. */
  askUnseen(request: UpstreamRequest): Promise<Reply>;
  /** Records why the strategy gives nothing although it asked. */
  drop(reason: DropReason): undefined;
}

/**
 * Takes a failed attempt and gives a candidate, or nothing if it does not apply or did not succeed.
 * A strategy never has to check its candidate, because the loop judges each one by every check and rule.
 */
export type Strategy<Context = StrategyContext> = (
  failed: JudgedCandidate,
  context: Context,
) => Promise<Candidate | undefined>;
