import type { Step } from '../core/request.ts';
import type { Json } from '../util/json/json.ts';
import type { RequestContext } from './request-context.ts';

type Conversation = Pick<RequestContext, 'protocol' | 'request'>;

/** The request's field that lists the messages, with that list. */
function messageList({ protocol, request }: Conversation): { field: string; messages: Json[] } {
  const field = protocol.conversationFields.at(-1) as string;
  const list = request.body.get(field);
  return { field, messages: list?.kind === 'array' ? list.items() : [] };
}

const hasUserRole = (message: Json) => message.get('role')?.parse() === 'user';

const partsOf = (message: Json | undefined) => {
  const content = message?.get('content');
  return content?.kind === 'array' ? content.items() : [];
};

/** Messages sends the results of calls under the user's role. */
const holdsResults = (message: Json) => partsOf(message).some((part) => part.get('tool_use_id'));

/**
 * The calls of every reply in the history with their results, oldest first. `request.turn()` stops at the user's last
 * message, so the request is read again without the user's messages.
 */
export function allRounds(conversation: Conversation): Step[][] {
  const { protocol, request } = conversation;
  const { field, messages } = messageList(conversation);
  const kept = messages.filter((message) => !hasUserRole(message) || holdsResults(message));
  return protocol
    .readRequest(request.body.with({ [field]: kept }))
    .turn()
    .rounds.map((round) => round());
}

/** Whether a text in the user's last message begins with `start`. A result that quotes those words does not count. */
export function lastUserTextBegins(conversation: Conversation, start: string): boolean {
  if (!conversation.request.body.source.includes(start)) return false;
  const message = messageList(conversation).messages.findLast(hasUserRole);
  return [message?.get('content'), ...partsOf(message).map((part) => part.get('text'))].some(
    (text) => text?.kind === 'string' && (text.parse() as string).startsWith(start),
  );
}
