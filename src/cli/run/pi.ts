import { join } from 'node:path';
import { asArray, asObject, type Fields } from '../../util/json/value.ts';
import { flagValue, withFlag } from './arguments.ts';
import { homeOf, type LaunchContext, type Launcher, withVersion } from './launcher.ts';
import { chooseProviders, describeOurProvider, OUR_PROVIDER } from './providers.ts';
import { readSettings, textAt } from './settings-file.ts';

/** pi has no flag or variable for a base URL, but an extension can set one. */
function withExtension(args: string[], providers: Fields, { writeTemporary }: LaunchContext): string[] {
  const source = `export default (pi) => {
  for (const [id, provider] of Object.entries(${JSON.stringify(providers)})) pi.registerProvider(id, provider);
};`;
  return ['--extension', writeTemporary('callsieve.js', source), ...args];
}

export const launchPi: Launcher = async (context) => {
  const { args, env } = context;
  const folder = flagValue(args, '--agent-dir') || env.PI_CODING_AGENT_DIR || join(homeOf(env), '.pi/agent');
  const defined = asObject(readSettings(join(folder, 'models.json')).providers);
  const speaksMessages = (id: string) => id === 'anthropic' || textAt(defined[id], '/api') === 'anthropic-messages';
  const inSettings = Object.entries(defined).map(([id, provider]) => ({
    id,
    url: speaksMessages(id) ? withVersion(textAt(provider, '/baseUrl')) : textAt(provider, '/baseUrl'),
    models: asArray(asObject(provider).models).flatMap((model) => textAt(model, '/id') ?? []),
  }));

  const named = flagValue(args, '--model');
  const byDefault = named ? undefined : textAt(readSettings(join(folder, 'settings.json')), '/defaultProvider');
  const selected = flagValue(args, '--provider') ?? byDefault;
  const providers: Fields = {};
  for (const { id, url } of chooseProviders(inSettings, selected ? `${selected}/${named ?? ''}` : named, context))
    providers[id] = { baseUrl: `${await context.proxyFor(url)}${speaksMessages(id) ? '' : '/v1'}` };
  if (Object.keys(providers).length > 0) return { args: withExtension(args, providers, context) };

  const { baseUrl, model } = await describeOurProvider(named, context);
  providers[OUR_PROVIDER] = {
    baseUrl,
    api: 'openai-completions',
    apiKey: env.OPENAI_API_KEY ? '$OPENAI_API_KEY' : 'unused',
    // An extension must give these fields. The values are those that pi assumes for a model in models.json.
    models: [
      {
        id: model,
        name: model,
        reasoning: false,
        input: ['text'],
        cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
        contextWindow: 128_000,
        maxTokens: 16_384,
      },
    ],
  };
  const selecting = withFlag(withFlag(args, model, '--model'), OUR_PROVIDER, '--provider');
  return { args: withExtension(selecting, providers, context) };
};
