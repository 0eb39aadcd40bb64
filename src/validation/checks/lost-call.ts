// Suspicions about a reply that has no call. Servers swallow calls that they cannot parse, and report nothing.
import type { Finding } from '../../core/fault.ts';
import type { Choice } from '../../core/reply.ts';
import { lastSentence, statesIntent, waitsForUser } from '../leaks/prose.ts';
import type { Check, CheckContext } from './context.ts';

/** Ending a turn with nothing to say takes up to this many tokens. A swallowed call takes more. */
const FEW_TOKENS = 5;
/** A longer text has answered something, however it ends. */
const ANNOUNCEMENT_LENGTH = 400;

/** A colon leads into something in any language. */
const LEADS_ON = /[:：]\W{0,3}$/;

/** Whether the text ends by saying that the model is about to do something. */
function announcesCall(text: string): boolean {
  if (text.length > ANNOUNCEMENT_LENGTH) return false;
  const sentence = lastSentence(text);
  return statesIntent(sentence) || (LEADS_ON.test(sentence) && !waitsForUser(sentence));
}

/** A model may rightly have nothing to add to a tool's result, but it must answer a user. */
function shouldSaySomething({ reasoning }: Choice, { request, usage, choices }: CheckContext): boolean {
  // Clients send requests for a token or two to test a key or to warm a cache.
  if (request.maxTokens !== undefined && request.maxTokens >= 0 && request.maxTokens <= FEW_TOKENS) return false;
  if (reasoning.trim() !== '' || (usage?.output ?? 0) > FEW_TOKENS * choices) return true;
  const { rounds, partial } = request.turn();
  return rounds.length === 0 && !partial;
}

const suspicion = (code: Finding['code'], message: string): Finding[] => [
  { code, tool: null, path: null, message, suspected: true },
];

const ANNOUNCED = 'a tool call was announced but none was made; make it now, or give the answer if no call is needed';

export const checkLostCall: Check = (choice, context) => {
  const { tools, toolChoice } = context.request;
  if (choice.calls.length > 0 || choice.serverCalls?.length || choice.hasOtherContent) return [];
  if (tools.length === 0 || toolChoice.mode === 'none') return [];

  const text = choice.text.trim();
  if (text === '') {
    if (!shouldSaySomething(choice, context)) return [];
    const message =
      'the reply was empty, and any tool call in it could not be read; answer in plain text, or call a declared tool by its exact name';
    return suspicion('empty_reply', message);
  }
  if (choice.finish === 'calls') return announcesCall(text) ? suspicion('empty_reply', ANNOUNCED) : [];
  return context.options.nudge && choice.finish === 'stop' && announcesCall(text)
    ? suspicion('missing_call', ANNOUNCED)
    : [];
};
