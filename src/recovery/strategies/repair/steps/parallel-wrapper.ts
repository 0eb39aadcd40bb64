import { readJsonCalls } from '../../../../validation/leaks/readers/envelope.ts';
import { Cursor } from '../../../../validation/literals/cursor.ts';
import type { NameStep } from '../step.ts';
import { inPlaceOf, toCalls } from '../written-call.ts';

/**
 * Splits a call to `multi_tool_use.parallel`, a tool that GPT models invent in order to make several calls. Its
 * arguments are `{"tool_uses": [{"recipient_name": ..., "parameters": ...}]}`.
 */
export const parallelWrapper: NameStep = {
  name: 'parallel_wrapper',
  apply(call, request) {
    if (!/^(multi_tool_use[._])?parallel$/.test(call.name)) return undefined;
    const cursor = new Cursor(call.arguments.trim());
    const written = readJsonCalls(cursor, { tools: request.tools, isMarked: true });
    return cursor.atEnd() && !cursor.hasUnclosed ? inPlaceOf(call, toCalls(written, request)) : undefined;
  },
};
