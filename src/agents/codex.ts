import type { Agent } from './agent.ts';

export const codex: Agent = {
  name: 'codex',
  userAgent: 'codex_',
  conversationHeader: 'session-id',
  // A program that embeds Codex may add tools under any name, so its own are listed.
  ownTools:
    /^(?:functions\.)?(?:exec_command|write_stdin|shell(?:_command)?|apply_patch|update_plan|view_image|exec|wait)$/,
  refusal: /^(?:failed to parse function arguments|unsupported (?:custom tool )?call)/,
};
