// The upstream: says what the plan says, misbehaves where it says so, and checks that each request is the client's own.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import { ollama } from '../ollama/wire.ts';
import { chat } from '../support/wire/chat.ts';
import type { Loose, Said } from '../support/wire/dialect.ts';
import { messages } from '../support/wire/messages.ts';
import { createResponses } from '../support/wire/responses.ts';
import { bodyOf, hasForeignMark, OTHER_SERVER, type Plan, pathOf, planOf, type Trouble } from './plan.ts';
import { parsed } from './reading.ts';
import type { Tally } from './tally.ts';

const DIALECTS = { chat, responses: createResponses(), messages, ollama };
const GARBAGE = Buffer.from('\x00\xff\xfe}{ <html>\r\n\r\ndata: {"unended\n\n', 'latin1');

/** One attempt's reply as it is on the wire. */
export function rendered({ protocol, stream, attempts, number }: Plan, attempt: number): string {
  const said = attempts[attempt] as Said;
  const serial = number * 10 + attempt;
  const dialect = DIALECTS[protocol];
  const request = { store: false };
  return stream ? dialect.events(said, request, serial).join('') : dialect.json(said, request, serial);
}

/** `head` and `tail` are the reply, cut anywhere. */
const SENDERS: Record<Trouble, (response: ServerResponse, head: Buffer, tail: Buffer) => void> = {
  none: (response, head, tail) => response.write(head, () => response.end(tail)),
  reset: ({ socket }) => socket?.resetAndDestroy(),
  resetMidway: (response, head) => response.write(head, () => response.socket?.resetAndDestroy()),
  endMidway: (response, head) => response.end(head),
  stall: (response, head, tail) => head.length > tail.length && response.write(head),
  status: (response) => response.writeHead(429, { 'retry-after': '1' }).end('{"error":{"message":"Slow down."}}'),
  notHttp: ({ socket }) => socket?.end(GARBAGE),
  garbageBody: (response) => response.end(GARBAGE),
  garbageMidway: (response, head, tail) => response.end(Buffer.concat([head, GARBAGE, tail])),
  falseGzip: (response, head) => response.setHeader('content-encoding', 'gzip').end(head),
};

const isModels = (item: Loose) => item?.role === 'assistant' || item?.type === 'function_call';

/** Whether the body is the first one with nothing added but a schema, in any protocol's field, and a temperature. */
function asksUnderGrammar(body: Loose, first: object): boolean {
  const { response_format, text, output_config, format, temperature: _, options: __, ...rest } = body ?? {};
  return Boolean(response_format ?? text ?? output_config ?? format) && isDeepStrictEqual(rest, first);
}

/** Which attempt a body is, from 0, or undefined unless it is this request's and nothing else. */
function attemptOf(text: string, plan: Plan, awaitingResample: Set<number>): number | undefined {
  const first = bodyOf(plan);
  if (text === first) return awaitingResample.has(plan.number) ? 1 : 0;
  const body = parsed(text);
  const history: Loose[] = body?.messages ?? body?.input ?? [];
  if (DIALECTS[plan.protocol].refusal(body ?? {})) return undefined;
  if (plan.story === 'otherModel')
    return isDeepStrictEqual(body, { ...JSON.parse(first), model: 'other' }) ? 1 : undefined;
  if (plan.story === 'regenerated') return asksUnderGrammar(body, JSON.parse(first)) ? 1 : undefined;
  const added = history.splice(1);
  // The proxy tells Ollama not to make room for a retry by dropping the question.
  if (plan.protocol === 'ollama' && body?.truncate === false) delete body.truncate;
  if (!isDeepStrictEqual(body, JSON.parse(first)) || hasForeignMark(JSON.stringify(added), plan.number))
    return undefined;
  return added.filter((item, index) => isModels(item) && !isModels(added[index - 1])).length;
}

/** The fallback server must get the client's own question, and no credentials. */
function isFallbackRequest({ url, headers }: IncomingMessage, text: string, plan: Plan): boolean {
  const isOwn =
    url === OTHER_SERVER + pathOf(plan) && text.includes(plan.question) && !hasForeignMark(text, plan.number);
  return plan.story === 'otherServer' && isOwn && !headers.authorization && !headers['x-api-key'];
}

export async function startModel(seed: number, tally: Tally): Promise<Server> {
  // A resampled request is the first one again, so only the model's memory tells them apart.
  const awaitingResample = new Set<number>();

  function answer(request: IncomingMessage, text: string, response: ServerResponse): void {
    const { url, headers } = request;
    const number = headers.authorization?.replace('Bearer ', '') ?? /#(\d+)#/.exec(text)?.[1];
    const plan = planOf(seed, Number(number));
    const asFallback = isFallbackRequest(request, text, plan) ? 1 : undefined;
    const attempt = url === pathOf(plan) ? attemptOf(text, plan, awaitingResample) : asFallback;
    tally.count('upstream: requests');
    if (attempt === undefined) tally.breach("upstream requests with another's bytes", `${plan.number}: ${text}`);
    if (attempt === undefined || attempt >= plan.attempts.length) return void response.writeHead(500).end();

    const trouble = attempt === plan.troubleAt.attempt ? plan.trouble : 'none';
    if (plan.story === 'resampled' && trouble !== 'reset') awaitingResample.add(plan.number);
    if (trouble !== 'none') tally.count('upstream: resets, stalls, errors and garbage');
    const bytes = Buffer.from(rendered(plan, attempt));
    const at = 1 + Math.floor((bytes.length - 1) * plan.troubleAt.share);
    const streamType = plan.protocol === 'ollama' ? 'application/x-ndjson' : 'text/event-stream';
    response.setHeader('content-type', plan.stream ? streamType : 'application/json');
    SENDERS[trouble](response, bytes.subarray(0, at), bytes.subarray(at));
  }

  const server = createServer((request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => answer(request, `${Buffer.concat(chunks)}`, response));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}
