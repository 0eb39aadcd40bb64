import type { Agent } from './agent.ts';

export const pi: Agent = {
  name: 'pi',
  userAgent: 'pi/',
  // An extension may add tools under any name, so its own are listed.
  ownTools: /^(?:read|write|edit|bash|grep|find|ls|codemode)$/,
  refusal: /^(?:Validation failed for tool|Invalid arguments for tool|Tool .*(?:not found|not available|not executed))/,
  error: { quotesNothing: true },
};
