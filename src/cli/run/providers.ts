// opencode and pi can each use many providers. These functions choose which of them go through callsieve.
import { InputError } from '../../util/input-error.ts';
import { ANTHROPIC_URL, type LaunchContext, OPENAI_URL } from './launcher.ts';
import { textAt } from './settings-file.ts';

export interface Provider {
  id: string;
  /** The URL as an upstream, so with Anthropic's `/v1`. */
  url?: string;
  models: string[];
}

/** The provider that is added for a model that the agent's settings do not have. */
export const OUR_PROVIDER = 'callsieve';

const BUILT_IN = [
  { id: 'openai', url: OPENAI_URL, key: 'OPENAI_API_KEY' },
  { id: 'anthropic', url: ANTHROPIC_URL, key: 'ANTHROPIC_API_KEY' },
  { id: 'openrouter', url: 'https://openrouter.ai/api/v1', key: 'OPENROUTER_API_KEY' },
];
const LIST_MODELS_MS = 10_000;

/**
 * The providers to send through callsieve: that of `model`, which may begin with a provider's id and a slash, or else
 * all that are set up. None means that a provider must be added.
 */
export function chooseProviders(
  inSettings: Provider[],
  model: string | undefined,
  { env, givenUpstream }: LaunchContext,
): Provider[] {
  const configured = inSettings.filter(({ url }) => url);
  const builtIn = BUILT_IN.filter(({ id }) => !configured.some((provider) => provider.id === id)).map((provider) => ({
    ...provider,
    models: [],
  }));
  const selected =
    [...configured, ...builtIn].find(({ id }) => model?.startsWith(`${id}/`)) ??
    configured.find(({ models }) => models.includes(model ?? ''));
  if (selected) return [selected];
  // Each provider has its own key, so only one that could mean the given upstream is pointed at it.
  if (givenUpstream) return model ? [] : configured.filter(({ url }) => url?.replace(/\/+$/, '') === givenUpstream);
  if (env.OPENAI_BASE_URL && (model || configured.length === 0)) return [];
  return [...configured, ...builtIn.filter(({ key }) => env[key])];
}

async function firstModel(baseUrl: string, apiKey: string | undefined): Promise<string> {
  const headers: Record<string, string> = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
  const listed = await fetch(`${baseUrl}/models`, { headers, signal: AbortSignal.timeout(LIST_MODELS_MS) })
    .then((response) => response.json())
    .catch(() => undefined);
  const model = textAt(listed, '/data/0/id');
  if (!model) throw new InputError("the upstream did not list its models; name one with the agent's --model");
  return model;
}

/** What the added provider needs. Its model is the one that was named, or else the first that the upstream lists. */
export async function describeOurProvider(named: string | undefined, { env, proxyFor }: LaunchContext) {
  const baseUrl = `${await proxyFor(env.OPENAI_BASE_URL)}/v1`;
  return { baseUrl, model: named || env.OPENAI_MODEL || (await firstModel(baseUrl, env.OPENAI_API_KEY)) };
}
