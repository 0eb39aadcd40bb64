import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

/** The agents are large, so they are kept outside the project and its dependencies. */
export const FOLDER = process.env.AGENTS_FOLDER ?? join(homedir(), '.cache/callsieve-agents');

export const NPM_PACKAGES = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@openai/codex': '0.177.4',
  'opencode-ai': '1.19.5',
  '@qwen-code/qwen-code': '0.24.4',
  '@earendil-works/pi-coding-agent': '1.11.0',
  cline: '3.0.76',
};

export const PYTHON_PACKAGES = [
  'langchain==1.7.1',
  'langchain-openai==1.8.11',
  'pydantic-ai-slim[openai]==2.85.0',
  'openai-agents==0.30.0',
];

export const PYTHON = join(FOLDER, 'python/bin/python');

/**
 * npm may not link Cline's command, because two of its packages claim that name. Some agents need Node 22, so under an
 * older Node a newer one can be put in the folder's `node/`.
 */
export const PATH = ['node_modules/.bin', 'node_modules/cline/bin', 'node/bin']
  .map((folder) => join(FOLDER, folder))
  .concat(dirname(process.execPath), process.env.PATH ?? '')
  .join(delimiter);
