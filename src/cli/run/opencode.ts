import { execFileSync } from 'node:child_process';
import { overlay } from '../../config/layer.ts';
import { asObject, type Fields } from '../../util/json/value.ts';
import { flagValue, withFlag } from './arguments.ts';
import type { LaunchContext, Launcher } from './launcher.ts';
import { chooseProviders, describeOurProvider, OUR_PROVIDER } from './providers.ts';
import { parseJsonc, parseSettings, textAt } from './settings-file.ts';

const READ_CONFIG_MS = 60_000;

/** opencode merges many files and fills in variables, so it is asked for the result. */
const readConfig = ({ program, env }: LaunchContext): Fields =>
  parseSettings(`the output of "${program} debug config"`, () =>
    parseJsonc(
      execFileSync(program, ['debug', 'config'], {
        env,
        encoding: 'utf8',
        stdio: ['ignore', 'pipe', 'inherit'],
        timeout: READ_CONFIG_MS,
        maxBuffer: Number.POSITIVE_INFINITY,
      }),
    ),
  );

export const launchOpencode: Launcher = async (context) => {
  const { args, env } = context;
  const config = readConfig(context);
  const inline = parseSettings('OPENCODE_CONFIG_CONTENT', () => parseJsonc(env.OPENCODE_CONFIG_CONTENT ?? ''));
  const overriding = (more: Fields) => ({ OPENCODE_CONFIG_CONTENT: JSON.stringify(overlay(inline, more)) });

  const named = flagValue(args, '--model', '-m');
  const inSettings = Object.entries(asObject(config.provider)).map(([id, provider]) => ({
    id,
    url: textAt(provider, '/options/baseURL'),
    models: [],
  }));
  const provider: Fields = {};
  for (const { id, url } of chooseProviders(inSettings, named ?? textAt(config, '/model'), context))
    provider[id] = { options: { baseURL: `${await context.proxyFor(url)}/v1` } };
  if (Object.keys(provider).length > 0) return { env: overriding({ provider }) };

  const { baseUrl, model } = await describeOurProvider(named, context);
  const fullModel = `${OUR_PROVIDER}/${model}`;
  provider[OUR_PROVIDER] = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: baseUrl, apiKey: env.OPENAI_API_KEY && '{env:OPENAI_API_KEY}' },
    models: { [model]: {} },
  };
  return {
    args: named ? withFlag(args, fullModel, '--model', '-m') : args,
    env: overriding({ provider, model: fullModel, small_model: fullModel, enabled_providers: [OUR_PROVIDER] }),
  };
};
