import type { Agent } from './agent.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { opencode } from './opencode.ts';
import { pi } from './pi.ts';
import { qwenCode } from './qwen-code.ts';

export const AGENTS: readonly Agent[] = [claudeCode, codex, opencode, qwenCode, pi];

/** The agent that a client says it is. Any client can say so, and so no rule may depend on the answer. */
export const recogniseAgent = (userAgent = ''): Agent | undefined =>
  AGENTS.find((agent) => userAgent.startsWith(agent.userAgent));
