import type { Choice } from '../../core/reply.ts';
import type { ModelRequest } from '../../core/request.ts';
import { tryWithin } from '../deadline.ts';
import { findLeak, type Leak, readLeak } from '../leaks/detector.ts';
import type { Check } from './context.ts';

/** Reasoning often drafts the call that follows, so it counts only where nothing does. */
export function leakIn(choice: Choice, request: ModelRequest): { field: 'text' | 'reasoning'; leak: Leak } | undefined {
  const isEmpty = choice.calls.length === 0 && choice.text.trim() === '';
  const field = isEmpty ? 'reasoning' : 'text';
  const leak = choice[field] ? findLeak(choice[field], request) : undefined;
  return leak && !(leak.inReasoning && choice.calls.length > 0) ? { field, leak } : undefined;
}

/** A call that the server's parser missed, and returned as text. */
export const checkLeak: Check = (choice, { request, deadline }) => {
  if (!choice.text && choice.calls.length > 0) return [];
  // Text runs nothing, so what cannot be read in time passes as text.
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
