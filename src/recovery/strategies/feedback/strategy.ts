import type { Reply } from '../../../core/reply.ts';
import type { Json } from '../../../util/json/json.ts';
import type { Strategy } from '../../strategy.ts';
import { replayOf } from './replay.ts';
import { OWN_WORDS } from './wording.ts';

/** A small model may take the feedback for the user's request, and pass it to a tool. */
const quotesFeedback = ({ choices }: Reply, firstBody: Json): boolean =>
  OWN_WORDS.some(
    (words) =>
      choices.some(({ calls }) => calls.some((call) => call.arguments.toLowerCase().includes(words))) &&
      !firstBody.text.toLowerCase().includes(words),
  );

/** Asks for the whole reply again, with the failed one in the history and its faults as tool results. */
export const feedback: Strategy = async ({ reply, verdicts, body }, { protocol, request, firstBody, retry, drop }) => {
  const replay = replayOf(reply, verdicts, request);
  const candidate = await retry({ body: protocol.retry(body, replay), feedback: replay.feedback });
  return candidate && quotesFeedback(candidate.reply, firstBody) ? drop('unsupported_value') : candidate;
};
