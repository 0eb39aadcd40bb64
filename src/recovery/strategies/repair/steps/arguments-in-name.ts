import { findLeak } from '../../../../validation/leaks/detector.ts';
import type { NameStep } from '../step.ts';
import { inPlaceOf, toCalls } from '../written-call.ts';

/** Repairs a call whose whole markup the server took for its name, as in `book_room<arg_key>city</arg_key>...`. */
export const argumentsInName: NameStep = {
  name: 'arguments_in_name',
  apply(call, request) {
    if (!/[<({]/.test(call.name) || !['', '{}'].includes(call.arguments.trim())) return undefined;
    const leak = findLeak(`<tool_call>${call.name}</tool_call>`, request);
    return leak?.start === 0 ? inPlaceOf(call, toCalls(leak.calls, request)) : undefined;
  },
};
