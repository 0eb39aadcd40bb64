// One case through the proxy's own attempt loop, once for each arm.

import type { Profile } from '../../config/settings.ts';
import { ApiError, readError } from '../../core/api-error.ts';
import type { Attempt, Sink } from '../../core/events.ts';
import { type Fault, toFault } from '../../core/fault.ts';
import type { Client, Upstream } from '../../core/http.ts';
import type { Choice } from '../../core/reply.ts';
import { chat } from '../../protocols/chat/chat.ts';
import { GrammarSupport } from '../../recovery/grammar-support.ts';
import { handleRequest } from '../../recovery/handle-request.ts';
import type { UpstreamServer } from '../../upstream/upstream-server.ts';
import { Json } from '../../util/json/json.ts';
import type { Fields } from '../../util/json/value.ts';
import { ARMS, type Arm, type ArmName, COMMON_SETTINGS } from './arms.ts';
import { ask, type TimedResponse } from './ask.ts';
import type { Case } from './cases.ts';
import { digest, type Journal } from './journal.ts';

/** A model, and how it is asked. */
export interface Subject {
  model: string;
  profile: Profile;
  target: UpstreamServer;
  /** Request fields for the cases that do not set their own. */
  request: Fields;
}

/** How a case ended in one arm. */
export interface Result {
  valid: boolean;
  correct: boolean;
  /** What the client got: nothing, where the proxy refused the reply. */
  calls: { tool: string; arguments: string }[];
  text: string;
  /** Of the last attempt, where it ended invalid. */
  faults: Fault[];
  attempts: number;
  /** Of the attempts after the first. */
  extraTokens: number;
  extraMs: number;
}

export type Results = Record<ArmName, Result>;

type Respond = (request: Buffer, attempt: number) => Promise<TimedResponse>;

/** The ids that the proxy gives to calls without one differ from run to run. */
const GENERATED_ID = /id":"\w{9}"/g;

const total = (numbers: number[]) => numbers.reduce((sum, number) => sum + number, 0);

/** Runs the attempt loop, and gives what its client and its log would have. */
async function play(arm: Arm, body: Json, profile: Profile, respond: Respond) {
  const request = chat.readRequest(body);
  const times: number[] = [];
  const upstream: Upstream = {
    async send(sent, receiver, attempt) {
      const response = await respond(sent, attempt);
      times.push(response.ms);
      receiver.head(response.status, { 'content-type': 'application/json' });
      await receiver.data(Buffer.from(response.body));
    },
    stop() {},
  };

  const answer = { status: 0, body: '' };
  const ignore = () => undefined;
  const client: Client = {
    respond: (status, _headers, given) => Object.assign(answer, { status, body: `${given}` }),
    open: ignore,
    write: ignore,
    drained: ignore,
    end: ignore,
    abort: ignore,
    holding: ignore,
  };

  let attempts: Attempt[] = [];
  let bug: string | undefined;
  const sink: Sink = {
    emit(event) {
      if (event.event === 'request_done') attempts = event.attempts;
      if (event.event === 'internal_error') bug = event.message;
    },
  };

  const settings = { ...profile, ...COMMON_SETTINGS, ...arm.settings };
  const about = { requestId: arm.name, upstream: profile.upstream.url };
  const outcome = await handleRequest({
    protocol: chat,
    request,
    settings,
    upstream,
    grammarSupport: new GrammarSupport(),
    client,
    sink,
    about,
  });
  if (bug) throw new Error(bug);
  // Reading it again also raises what `mode: observe` relays unread.
  if (outcome === 'failed' && answer.status >= 300) throw new ApiError(answer.status, readError(answer.body));
  const choice = answer.status < 300 ? chat.readReply(Buffer.from(answer.body), request).choices[0] : undefined;
  return { valid: outcome !== 'observed' && outcome !== 'rejected', choice, attempts, times };
}

function isCorrect({ calls, text }: Choice, { accepts }: Case): boolean {
  const made = calls.map((call) => ({ tool: call.name, arguments: Json.tryRead(call.arguments) }));
  // Some servers drop a call that they cannot parse, which leaves an empty reply.
  return accepts(Json.of(made)) && (calls.length > 0 || text.trim() !== '');
}

/** Throws an ApiError if the server failed in any arm, so that all arms are always measured on the same cases. */
export async function runTrial(each: Case, subject: Subject, journal: Journal): Promise<Results> {
  const { model, profile, target } = subject;
  const body = Json.of({ ...subject.request, ...each.request }).with({
    model,
    stream: undefined,
    stream_options: undefined,
    n: undefined,
  });
  const fresh = new Map<string, TimedResponse>();

  /** Arms that ask the same thing at the same attempt get the same response. */
  const respond: Respond = async (request, attempt) => {
    if (attempt === 1 && each.first) return { status: 200, body: each.first, ms: 0 };
    const key = digest([profile.upstream.url, each.id, attempt, `${request}`.replace(GENERATED_ID, '')]);
    const known = journal.get(key) ?? fresh.get(key);
    if (known) return known;
    const response = await ask(target, chat.path, request);
    fresh.set(key, response);
    return response;
  };

  const results: Partial<Results> = {};
  for (const arm of ARMS) {
    const { valid, choice, attempts, times } = await play(arm, body, profile, respond);
    results[arm.name] = {
      valid,
      correct: valid && choice !== undefined && isCorrect(choice, each),
      calls: choice?.calls.map((call) => ({ tool: call.name, arguments: call.arguments })) ?? [],
      text: choice?.text ?? '',
      faults: valid ? [] : (attempts.findLast(({ faults }) => faults.length > 0)?.faults.map(toFault) ?? []),
      attempts: attempts.length,
      extraTokens: total(attempts.slice(1).map(({ usage }) => (usage ? usage.input + usage.output : 0))),
      extraMs: total(times.slice(1)),
    };
  }
  await journal.add(fresh);
  return results as Results;
}
