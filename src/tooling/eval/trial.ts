// Runs one case once for each arm, and grades what the client gets.

import type { Profile } from '../../config/settings.ts';
import { type Fault, toFault } from '../../core/fault.ts';
import type { Upstream } from '../../core/http.ts';
import type { Choice } from '../../core/reply.ts';
import { chat } from '../../protocols/chat/chat.ts';
import type { UpstreamServer } from '../../upstream/upstream-server.ts';
import type { Chunks } from '../../util/chunks.ts';
import { Json } from '../../util/json/json.ts';
import type { Fields } from '../../util/json/value.ts';
import { armsFor, COMMON_SETTINGS } from './arms.ts';
import { ask, type TimedResponse } from './ask.ts';
import type { Case } from './cases.ts';
import { digest, type Journal } from './journal.ts';
import { play } from './play.ts';

/** A model, and how it is asked. */
export interface ModelUnderTest {
  model: string;
  profile: Profile;
  server: UpstreamServer;
  /** The server of the `fallback` strategy, if that is another. */
  fallbackServer?: UpstreamServer;
  /** Request fields for the cases that do not set their own. */
  request: Fields;
}

/** How a case ended in one arm. */
export interface Result {
  valid: boolean;
  correct: boolean;
  /** What the client got, which is nothing if the proxy refused the reply. */
  calls: { tool: string; arguments: string }[];
  text: string;
  /** The last attempt's faults, if the case ended invalid. */
  faults: Fault[];
  attempts: number;
  /** What the attempts after the first cost. */
  extraRequests: number;
  extraTokens: number;
  extraMs: number;
}

/** By the arm's name. */
export type Results = Record<string, Result>;

/** The ids that the proxy gives to calls without one differ from run to run. */
const GENERATED_ID = /id":"\w{9}"/g;

const total = (numbers: number[]) => numbers.reduce((sum, number) => sum + number, 0);

function isCorrect({ calls, text }: Choice, { accepts }: Case): boolean {
  const made = calls.map((call) => ({ tool: call.name, arguments: Json.tryRead(call.arguments) }));
  // Some servers drop a call that they cannot parse, which leaves an empty reply.
  return accepts(Json.of(made)) && (calls.length > 0 || text.trim() !== '');
}

/** Throws an ApiError if the server failed in any arm, so that all arms are always measured on the same cases. */
export async function runTrial(each: Case, tested: ModelUnderTest, journal: Journal): Promise<Results> {
  const { model, profile, server, fallbackServer } = tested;
  const body = Json.of({ ...tested.request, ...each.request }).with({
    model,
    stream: undefined,
    stream_options: undefined,
    n: undefined,
  });
  const fresh = new Map<string, TimedResponse>();

  /** Arms that send the same request get the same response, so that chance does not tell them apart. */
  function sharedUpstream(target: UpstreamServer, times: number[]): Upstream {
    const sentBefore: string[] = [];
    async function responseTo(sent: Chunks, requestNumber: number): Promise<TimedResponse> {
      const request = `${sent}`.replace(GENERATED_ID, '');
      const repeats = sentBefore.filter((earlier) => earlier === request).length;
      sentBefore.push(request);
      if (requestNumber === 1 && each.first) return { status: 200, body: each.first, ms: 0 };
      const key = digest([target.settings.url, each.id, repeats + 1, request]);
      const known = journal.get(key) ?? fresh.get(key);
      if (known) return known;
      const response = await ask(target, chat.path, sent);
      fresh.set(key, response);
      return response;
    }
    return {
      async send(sent, handler, requestNumber) {
        const response = await responseTo(sent, requestNumber);
        times.push(response.ms);
        handler.head(response.status, { 'content-type': 'application/json' });
        await handler.data(Buffer.from(response.body));
      },
      stop() {},
    };
  }

  const results: Results = {};
  for (const arm of armsFor(profile).arms) {
    const times: number[] = [];
    const settings = { ...profile, ...COMMON_SETTINGS, ...arm.settings };
    const fallback = fallbackServer && sharedUpstream(fallbackServer, times);
    const { valid, choice, attempts } = await play(body, settings, sharedUpstream(server, times), fallback);
    results[arm.name] = {
      valid,
      correct: valid && choice !== undefined && isCorrect(choice, each),
      calls: choice?.calls.map((call) => ({ tool: call.name, arguments: call.arguments })) ?? [],
      text: choice?.text ?? '',
      faults: valid ? [] : (attempts.findLast(({ faults }) => faults.length > 0)?.faults.map(toFault) ?? []),
      attempts: attempts.length,
      extraRequests: times.length - 1,
      extraTokens: total(attempts.slice(1).map(({ usage }) => (usage ? usage.input + usage.output : 0))),
      extraMs: total(times.slice(1)),
    };
  }
  await journal.add(fresh);
  return results;
}
