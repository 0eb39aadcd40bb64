import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { overlay } from '../../config/layer.ts';
import { asArray, asObject, type Fields } from '../../util/json/value.ts';
import { flagValue, withFlag } from './arguments.ts';
import { homeOf, keyForLocalServer, type Launch, type LaunchContext, type Launcher, OPENAI_URL } from './launcher.ts';
import { describeOurProvider } from './providers.ts';
import { readSettings, textAt } from './settings-file.ts';

const SYSTEM_SETTINGS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/QwenCode/settings.json',
  win32: 'C:\\ProgramData\\qwen-code\\settings.json',
};

/** An entry of `modelProviders` overrides every flag and variable, and only the system's settings override that. */
function withSystemSettings(more: Fields, { env, writeTemporary }: LaunchContext): Launch {
  const path =
    env.QWEN_CODE_SYSTEM_SETTINGS_PATH || SYSTEM_SETTINGS[process.platform] || '/etc/qwen-code/settings.json';
  const merged = JSON.stringify(overlay(readSettings(path), more));
  return {
    env: {
      QWEN_CODE_SYSTEM_SETTINGS_PATH: writeTemporary('settings.json', merged),
      QWEN_CODE_SYSTEM_DEFAULTS_PATH: env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(dirname(path), 'system-defaults.json'),
    },
  };
}

export const launchQwenCode: Launcher = async (context) => {
  const { args, proxyFor } = context;
  const folder = context.env.QWEN_HOME || join(homeOf(context.env), '.qwen');
  const settings = overlay(readSettings(join(folder, 'settings.json')), readSettings('.qwen/settings.json'));
  // Qwen Code fills in the variables that are not set from its settings and from `.env` files.
  const inFiles = [join(folder, '.env'), '.env', '.qwen/.env'].map((path) => readSettings(path, parseEnv));
  const env: Record<string, string | undefined> = Object.assign({}, settings.env, ...inFiles, context.env);
  const named = flagValue(args, '--model', '-m') ?? textAt(settings, '/model/name') ?? env.OPENAI_MODEL;

  const providers = asObject(settings.modelProviders);
  const entries = asArray(providers.openai).map(asObject);
  const sameId = entries.filter(({ id, baseUrl }) => id === named && baseUrl);
  const entry = sameId.find(({ baseUrl }) => baseUrl === textAt(settings, '/model/baseUrl')) ?? sameId[0];
  if (entry) {
    const baseUrl = `${await proxyFor(textAt(entry, '/baseUrl'))}/v1`;
    const openai = entries.map((each) => (each === entry ? { ...each, baseUrl } : each));
    return withSystemSettings({ modelProviders: { ...providers, openai }, model: { baseUrl } }, context);
  }

  const OPENAI_BASE_URL =
    flagValue(args, '--openai-base-url') ||
    env.OPENAI_BASE_URL ||
    textAt(settings, '/security/auth/baseUrl') ||
    (env.OPENAI_API_KEY && OPENAI_URL);
  const { baseUrl, model } = await describeOurProvider(named, { ...context, env: { ...env, OPENAI_BASE_URL } });
  const hasKey = env.OPENAI_API_KEY || textAt(settings, '/security/auth/apiKey');
  const authType = flagValue(args, '--auth-type') ?? 'openai';
  return {
    args: withFlag(withFlag(args, baseUrl, '--openai-base-url'), authType, '--auth-type'),
    env: { OPENAI_MODEL: model, ...(!hasKey && { OPENAI_API_KEY: keyForLocalServer(context) }) },
  };
};
