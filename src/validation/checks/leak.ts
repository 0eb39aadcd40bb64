import type { Choice } from '../../core/reply.ts';
import type { ModelRequest } from '../../core/request.ts';
import { tryWithin } from '../deadline.ts';
import { findLeak, type Leak, readLeak } from '../leaks/detector.ts';
import type { Check } from './context.ts';

/**
 * Finds a leaked call in the text. Models often draft a call in their reasoning before they make it, so the reasoning
 * is searched only when the choice has neither text nor calls.
 */
export function leakIn(choice: Choice, request: ModelRequest): { field: 'text' | 'reasoning'; leak: Leak } | undefined {
  const isEmpty = choice.calls.length === 0 && choice.text.trim() === '';
  const field = isEmpty ? 'reasoning' : 'text';
  const leak = choice[field] ? findLeak(choice[field], request) : undefined;
  return leak && !(leak.inReasoning && choice.calls.length > 0) ? { field, leak } : undefined;
}

/** Reports a call that the server's parser missed and returned as text. */
export const checkLeak: Check = (choice, { request, deadline }) => {
  if (!choice.text && choice.calls.length > 0) return [];
  // A client never executes text, so text that cannot be searched in time is safe to pass on.
  const ifInTime = <Result>(read: () => Result) => tryWithin(deadline, read, () => undefined);
  const found = ifInTime(() => leakIn(choice, request));
  if (!found) return [];
  const { field, leak } = found;
  const [first] = ifInTime(() => readLeak(choice[field], leak, request.tools)) ?? [];
  const place = field === 'text' ? 'as text' : 'in the reasoning';
  const markup = leak.dialect ? ` (${leak.dialect} markup)` : '';
  const message = `a tool call was written ${place}${markup}, so it was not run; make it through the tool-calling interface, or answer in plain text if no call was meant`;
  return [{ code: 'leaked_call', tool: first?.name ?? null, path: null, message }];
};
