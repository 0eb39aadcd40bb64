import { OLLAMA_PORT } from '../../config/upstream.ts';
import { ANTHROPIC_URL, keyForLocalServer, type Launcher, OPENAI_URL, withVersion } from './launcher.ts';

/**
 * Any other program gets the variables that the OpenAI and Anthropic SDKs read. Without a given upstream each SDK keeps
 * its own server, so that one provider's key never goes to the other.
 */
export const launchScript: Launcher = async (context) => {
  const { env, givenUpstream, proxyFor } = context;
  const hasAnthropicKey = Boolean(env.ANTHROPIC_API_KEY || env.ANTHROPIC_AUTH_TOKEN);
  const openai = env.OPENAI_BASE_URL || env.OPENAI_API_BASE || (env.OPENAI_API_KEY && OPENAI_URL) || givenUpstream;
  const anthropic = withVersion(env.ANTHROPIC_BASE_URL) || (hasAnthropicKey && ANTHROPIC_URL) || givenUpstream;
  const variables: Record<string, string | undefined> = {};
  if (openai || !anthropic) {
    variables.OPENAI_BASE_URL = `${await proxyFor(openai)}/v1`;
    // LangChain and LiteLLM read the older name.
    variables.OPENAI_API_BASE = variables.OPENAI_BASE_URL;
    variables.OPENAI_API_KEY = env.OPENAI_API_KEY || keyForLocalServer(context);
  }
  if (anthropic) {
    variables.ANTHROPIC_BASE_URL = await proxyFor(anthropic);
    if (!hasAnthropicKey) variables.ANTHROPIC_API_KEY = keyForLocalServer(context);
  }
  // Ollama's own clients are redirected only to an Ollama, since no other server has their API.
  if (givenUpstream && new URL(givenUpstream).port === OLLAMA_PORT)
    variables.OLLAMA_HOST = await proxyFor(givenUpstream);
  return { env: variables };
};
