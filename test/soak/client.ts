// Sends one planned request, and holds what comes back against the plan.
import { Agent, request } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import { rendered } from './model.ts';
import { bodyOf, hasForeignMark, type Plan, pathOf, profilesFor } from './plan.ts';
import { isValid, parsed, type Reading, read } from './reading.ts';
import type { Tally } from './tally.ts';

const GIVE_UP_MS = 60_000;
const PROFILES = profilesFor('');

interface Response {
  status?: number;
  requestId?: string;
  body: string;
  /** It came to its proper end. */
  isWhole: boolean;
}

export const agent = new Agent({ keepAlive: true });

function send(port: number, plan: Plan): Promise<Response> {
  const headers = {
    authorization: `Bearer ${plan.number}`,
    'content-type': 'application/json',
    ...(plan.story in PROFILES && { 'x-callsieve-profile': plan.story }),
  };
  const path = pathOf(plan);
  const sending = request({ host: '127.0.0.1', port, method: 'POST', path, headers, agent, timeout: GIVE_UP_MS });
  const leave = () => sending.destroy();
  sending.on('timeout', leave).end(bodyOf(plan));
  const leaving = plan.client === 'leavesAtOnce' ? setTimeout(leave, plan.number % 20) : undefined;
  return new Promise<Response>((resolve) => {
    const fail = () => resolve({ body: '', isWhole: false });
    sending.on('error', fail).on('response', (response) => {
      sending.off('error', fail).on('error', () => {});
      const { statusCode: status, headers } = response;
      const requestId = headers['x-callsieve-request-id'] as string | undefined;
      let body = '';
      response.setEncoding('utf8').on('data', (piece) => {
        body += piece;
        if (plan.client === 'leavesMidway') leave();
      });
      response.on('close', () => resolve({ status, requestId, body, isWhole: response.complete }));
    });
  }).finally(() => clearTimeout(leaving));
}

function endsAsPlanned({ story, trouble, expected, attempts }: Plan, { calls, text, error }: Reading): boolean {
  if (error) return calls.length === 0 && (trouble !== 'none' || (story === 'rejected' && error.attempts === 3));
  // Garbage between two events may leave a reply that is whole.
  const given = calls.map((call) => parsed(call.arguments));
  return (
    story !== 'rejected' && isDeepStrictEqual(given, expected) && (story !== 'answer' || text === attempts[0]?.text)
  );
}

const rejectionsIn = ({ story, attempts }: Plan) =>
  attempts.length - (story === 'rejected' || story === 'repaired' ? 0 : 1);

/** Returns the request's id and how many of its attempts were rejected, where the client can tell. */
export async function visit(port: number, plan: Plan, tally: Tally): Promise<[string, number] | undefined> {
  const { status, requestId, body, isWhole } = await send(port, plan);
  const reading = read(body, plan.protocol);
  const { number, protocol, story, trouble, client } = plan;
  const example = `${number} (${protocol}, ${story}, ${trouble}, ${client}): ${status} ${body.slice(-1200)}`;
  tally.count(`sent: ${protocol}, ${plan.stream ? 'streamed' : 'whole'}`);
  if (plan.question.length > 2 ** 16) tally.count('sent: bodies over 64 KB');

  // A client that leaves may have half of its last call.
  const isCut = client !== 'stays' && !parsed(reading.calls.at(-1)?.arguments ?? '');
  const calls = [...(isCut ? reading.calls.slice(0, -1) : reading.calls), ...reading.repeated];
  if (!calls.every((call) => isValid(call, plan)) || reading.text.includes('<tool_call'))
    tally.breach('invalid calls at a client', example);
  if (hasForeignMark(JSON.stringify(reading), number)) tally.breach("replies with another request's bytes", example);
  if (trouble === 'none' && rejectionsIn(plan) === 0) {
    const sent = rendered(plan, 0);
    // A cut may fall inside a character.
    const isSame = client === 'stays' ? body === sent : sent.startsWith(body.replace(/\uFFFD$/, ''));
    if (!isSame) tally.breach('valid replies that were changed', example);
  }
  if (client !== 'stays') return void tally.count('ended: the client left');

  tally.count('calls validated by the client', reading.calls.length);
  if (!isWhole || !endsAsPlanned(plan, reading))
    return void tally.breach('requests that did not end as planned', example);
  if (trouble !== 'none') return void tally.count('ended: trouble upstream');
  tally.count(`ended: ${story}`);
  return [`${requestId}`, rejectionsIn(plan)];
}
