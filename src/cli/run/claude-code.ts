import { join } from 'node:path';
import { overlay } from '../../config/layer.ts';
import { InputError } from '../../util/input-error.ts';
import { flagValue, withFlag } from './arguments.ts';
import { ANTHROPIC_URL, homeOf, keyForLocalServer, type Launcher, withVersion } from './launcher.ts';
import { parseJsonc, parseSettings, readSettings, textAt } from './settings-file.ts';

const BASE_URL = '/env/ANTHROPIC_BASE_URL';
const PROJECT_FILES = ['.claude/settings.local.json', '.claude/settings.json'];

function settingsInFlag(value: string | undefined) {
  if (value === undefined) return {};
  return value.trim().startsWith('{') ? parseSettings('--settings', () => parseJsonc(value)) : readSettings(value);
}

export const launchClaudeCode: Launcher = async (context) => {
  const { args, env, givenUpstream } = context;
  const inFlag = settingsInFlag(flagValue(args, '--settings'));
  const user = readSettings(join(env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude'), 'settings.json'));
  // The variables in Claude Code's settings override those of its environment.
  const settings = overlay(overlay({ env }, user), inFlag);
  const baseUrl = textAt(settings, BASE_URL);

  // Claude Code asks before it trusts a project's settings. They must not choose where its key goes before that.
  const other = PROJECT_FILES.find((path) => (textAt(readSettings(path), BASE_URL) ?? baseUrl) !== baseUrl);
  if (other && !givenUpstream && !textAt(inFlag, BASE_URL))
    throw new InputError(`${other} sets ANTHROPIC_BASE_URL. If you trust that server, name it with --upstream.`);

  const ANTHROPIC_BASE_URL = await context.proxyFor(withVersion(baseUrl) ?? ANTHROPIC_URL);
  const hasKey = ['/env/ANTHROPIC_API_KEY', '/env/ANTHROPIC_AUTH_TOKEN', '/apiKeyHelper'].some((at) =>
    textAt(settings, at),
  );
  const variables = { ANTHROPIC_BASE_URL, ...(!hasKey && { ANTHROPIC_AUTH_TOKEN: keyForLocalServer(context) }) };
  const overriding = JSON.stringify(overlay(inFlag, { env: { ANTHROPIC_BASE_URL } }));
  return { env: variables, args: withFlag(args, context.writeTemporary('settings.json', overriding), '--settings') };
};
