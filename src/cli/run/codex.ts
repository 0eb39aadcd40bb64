import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { overlay } from '../../config/layer.ts';
import { asObject, type Fields } from '../../util/json/value.ts';
import { flagValue, usesOf } from './arguments.ts';
import { homeOf, type Launch, type LaunchContext, type Launcher, OPENAI_URL } from './launcher.ts';
import { readSettings, textAt } from './settings-file.ts';

const CONFIG_FLAG = ['-c', '--config'];
const CHATGPT_URL = 'https://chatgpt.com/backend-api/codex';
const LOCAL_PROVIDERS = ['ollama', 'lmstudio'];

/** Codex reads the value of `-c key=value` as TOML, or as plain text if that fails. */
function readOverride(text: string): Fields {
  try {
    return parseToml(text);
  } catch {
    const [key = '', ...value] = text.split('=');
    return key.split('.').reduceRight<unknown>((inner, name) => ({ [name]: inner }), value.join('=')) as Fields;
  }
}

function readConfig(folder: string, args: string[]): Fields {
  const profile = flagValue(args, '-p', '--profile');
  const files = ['config.toml', ...(profile ? [`${profile}.config.toml`] : [])];
  return [
    ...files.map((name) => readSettings(join(folder, name), parseToml)),
    ...usesOf(args, ...CONFIG_FLAG).map(({ value }) => readOverride(value)),
  ].reduce(overlay);
}

/** Ours follow the user's own overrides, since those after a subcommand replace any that come before it. */
function withOverrides(args: string[], overrides: Record<string, string | boolean | undefined>): Launch {
  const { at = 0, length = 0 } = usesOf(args, ...CONFIG_FLAG).at(-1) ?? {};
  const added = Object.entries(overrides).flatMap(([key, value]) =>
    value === undefined ? [] : ['-c', `${key}=${JSON.stringify(value)}`],
  );
  return { args: args.toSpliced(at + length, 0, ...added) };
}

/** The built-in provider cannot be changed, and it uses WebSockets and compressed requests, which callsieve refuses. */
async function inPlaceOfOpenAi(config: Fields, folder: string, context: LaunchContext): Promise<Launch> {
  const { args, env, givenUpstream } = context;
  // A stored login is for OpenAI, so it is never offered to an upstream that was given in OpenAI's place.
  const login = givenUpstream && givenUpstream !== OPENAI_URL ? {} : readSettings(join(folder, 'auth.json'));
  const usesChatGpt = Boolean(login.tokens) && !login.OPENAI_API_KEY && !givenUpstream;
  const usesLogin = usesChatGpt || Boolean(login.OPENAI_API_KEY);
  const baseUrl = textAt(config, '/openai_base_url') || env.OPENAI_BASE_URL || (usesChatGpt ? CHATGPT_URL : OPENAI_URL);
  return withOverrides(args, {
    model_provider: 'callsieve',
    'model_providers.callsieve.name': 'callsieve',
    'model_providers.callsieve.base_url': `${await context.proxyFor(baseUrl)}/v1`,
    'model_providers.callsieve.requires_openai_auth': usesLogin,
    'model_providers.callsieve.env_key': usesLogin
      ? undefined
      : ['CODEX_API_KEY', 'OPENAI_API_KEY'].find((name) => env[name]),
  });
}

export const launchCodex: Launcher = async (context) => {
  const { args, env, proxyFor } = context;
  const folder = env.CODEX_HOME || join(homeOf(env), '.codex');
  const config = readConfig(folder, args);
  const id = args.includes('--oss')
    ? (flagValue(args, '--local-provider') ?? textAt(config, '/oss_provider') ?? 'ollama')
    : (textAt(config, '/model_provider') ?? 'openai');
  if (LOCAL_PROVIDERS.includes(id))
    return { env: { CODEX_OSS_BASE_URL: `${await proxyFor(env.CODEX_OSS_BASE_URL || id)}/v1` } };
  if (id === 'openai') return inPlaceOfOpenAi(config, folder, context);
  const baseUrl = textAt(asObject(config.model_providers)[id], '/base_url');
  return withOverrides(args, {
    [`model_providers.${id}.base_url`]: `${await proxyFor(baseUrl)}/v1`,
    [`model_providers.${id}.supports_websockets`]: false,
  });
};
