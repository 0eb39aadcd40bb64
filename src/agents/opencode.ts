import type { Agent } from './agent.ts';

export const opencode: Agent = {
  name: 'opencode',
  userAgent: 'opencode/',
  conversationHeader: 'x-session-id',
  // The tools of MCP servers and plugins have no common prefix, so its own are listed.
  ownTools: /^(?:bash|read|write|edit|apply_patch|glob|grep|task|skill|question|todowrite|webfetch|websearch)$/,
  refusal: /^The (?:arguments provided to the tool are invalid|\S+ tool was called with invalid arguments)/,
  error: { quotesNothing: true, omitsSetting: true },
};
