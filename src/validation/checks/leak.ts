import type { Choice } from '../../core/reply.ts';
import type { ModelRequest } from '../../core/request.ts';
import { findLeak, type Leak } from '../leaks/detector.ts';
import type { Check } from './context.ts';

/**
 * Finds a leaked call in the text. Models often draft a call in their reasoning before they make it, so the reasoning
 * is searched only when the choice has neither text nor calls.
 */
export function leakIn(choice: Choice, request: ModelRequest): { field: 'text' | 'reasoning'; leak: Leak } | undefined {
  const isEmpty = choice.calls.length === 0 && choice.text.trim() === '';
  const field = isEmpty ? 'reasoning' : 'text';
  const leak = choice[field] ? findLeak(choice[field], request) : undefined;
  // Beside a real call, a draft or what merely looks like a call shows nothing that was lost.
  const isHarmless = choice.calls.length > 0 && (leak?.inReasoning || (leak?.suspected && leak.mayBeExample));
  return leak && !isHarmless ? { field, leak } : undefined;
}

/** Reports a call that the server's parser missed and returned as text. */
export const checkLeak: Check = (choice, { request }) => {
  const found = leakIn(choice, request);
  if (!found) return [];
  const { field, leak } = found;
  const place = field === 'text' ? 'as text' : 'in the reasoning';
  const message = `a tool call was written ${place}, so it was not run; make it through the tool-calling interface, or answer in plain text if no call was meant`;
  return [
    { code: 'leaked_call', tool: leak.tool ?? null, path: null, message, ...(leak.suspected && { suspected: true }) },
  ];
};
