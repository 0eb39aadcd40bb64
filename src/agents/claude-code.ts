import type { Agent } from './agent.ts';

export const claudeCode: Agent = {
  name: 'claude-code',
  userAgent: 'claude-cli/',
  conversationHeader: 'x-claude-code-session-id',
  // Every other tool comes from an MCP server, is named `mcp__server__tool`, and runs unchecked.
  ownTools: /^[A-Z][A-Za-z]*$/,
  refusal: /^<tool_use_error>(?:InputValidationError|Error: No such tool)/,
  summaryRequest: 'CRITICAL: Respond with TEXT ONLY',
  // It takes a 400 or a 422 for a gateway that lacks a beta feature, and asks three more times with fewer of them.
  error: { status: 424 },
};
