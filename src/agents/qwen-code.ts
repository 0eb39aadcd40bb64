import type { Agent } from './agent.ts';

export const qwenCode: Agent = {
  name: 'qwen-code',
  userAgent: 'QwenCode/',
  // The name of an MCP server's tool always has two underscores in a row.
  ownTools: /^[a-z]+(?:_[a-z]+)*$/,
  refusal: /^(?:params\b|Tool ".*" not found in registry|\[tool_call bridge refused\])/,
  error: { quotesNothing: true },
};
