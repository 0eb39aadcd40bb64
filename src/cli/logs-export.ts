import type { StoredAttempt, StoredRequest } from '../store/record.ts';

/**
 * Exports a rejected attempt with the tools that it called. The store has a schema only for a call that had a fault.
 * Returns undefined if the attempt has no call or one was not kept whole, because judging it again would mislead.
 */
export function exportAttempt({ requestId, model }: StoredRequest, { attempt, calls, omittedCalls }: StoredAttempt) {
  if (calls.length === 0 || omittedCalls || calls.some((call) => call.arguments === undefined || call.clipped))
    return undefined;
  const schemas = new Map<string, unknown>();
  for (const { name, declared, schema } of calls) if (declared) schemas.set(name, schema ?? schemas.get(name));
  return {
    id: `${requestId}#${attempt}`,
    model,
    tools: [...schemas].map(([name, parameters]) => ({ name, parameters })),
    calls: calls.map((call) => ({ name: call.name, arguments: call.arguments })),
  };
}
