// vLLM and SGLang give Kimi's calls the ids `functions.NAME:N`, where N counts the calls in the history. A hidden
// attempt, or a call that recovery adds or drops, shifts the count. The next turn would then bring an id that the client
// already has, and agents keep only one result for each id.
import type { Reply } from '../../core/reply.ts';
import type { Json } from '../../util/json/json.ts';

const NUMBERED_ID = /^functions\.[^:]+:(\d{1,9})$/;
const ID_IN_HISTORY = /"functions\.[^":]{1,256}:(\d{1,9})"/g;

const idsOf = ({ choices }: Reply) => choices.flatMap(({ calls }) => calls.map(({ id }) => id));

/** Returns the number that follows those in the history, or undefined if the history has none. */
function nextInHistory({ bytes }: Json): number | undefined {
  if (!bytes.includes('"functions.')) return undefined;
  let next: number | undefined;
  for (const [, number] of bytes.toString('latin1').matchAll(ID_IN_HISTORY))
    next = Math.max(next ?? 0, Number(number) + 1);
  return next;
}

/** Returns the number of this turn's first call, or undefined if the server does not number its ids. */
function firstNumber(received: Reply[], body: Json): number | undefined {
  const own = NUMBERED_ID.exec(received.slice(0, 1).flatMap(idsOf)[0] ?? '');
  if (own) return Number(own[1]);
  const ids = received.flatMap(idsOf);
  if (ids.length === 0) return nextInHistory(body);
  return ids.some((id) => NUMBERED_ID.test(id)) ? (nextInHistory(body) ?? 0) : undefined;
}

/** Gives a recovered reply's calls the ids that they would have had in the first attempt. `received` is every attempt. */
export function withNumberedIds(reply: Reply, received: Reply[], body: Json): Reply {
  // The client answers a stored reply's calls by the ids under which they were stored.
  const first = reply.stored || idsOf(reply).length === 0 ? undefined : firstNumber(received, body);
  if (first === undefined) return reply;
  const choices = reply.choices.map((choice) => ({
    ...choice,
    calls: choice.calls.map((call, position) => ({ ...call, id: `functions.${call.name}:${first + position}` })),
  }));
  return { ...reply, choices, changed: true };
}
