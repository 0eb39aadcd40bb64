import type { FaultCode, Finding } from '../../core/fault.ts';
import type { Call, Choice } from '../../core/reply.ts';
import { aboutCall, forEachCall } from '../checks/context.ts';

/** Gives a finding for each call for which `objection` returns a message. */
export const refuseCalls = (
  choice: Choice,
  code: FaultCode,
  objection: (call: Call) => string | undefined,
): Finding[] =>
  forEachCall(choice, (call) => {
    const message = objection(call);
    return message === undefined ? [] : [aboutCall(call, code, message)];
  });
