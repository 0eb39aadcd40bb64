import type { Layers } from './layer.ts';
import type { Profile, ProfileInput, UpstreamInput, UpstreamSettings } from './settings.ts';
import { resolveUpstream } from './upstream.ts';

/** Completes the `fallback` that the level at `pointer` sets. `own` is that level's upstream. */
export async function resolveFallback(
  input: ProfileInput['fallback'],
  own: UpstreamSettings,
  pointer: string,
  layers: Layers,
): Promise<Profile['fallback']> {
  // Layers has already written the shorthands out.
  const { model, upstream: given } = input as { model?: string; upstream?: UpstreamInput };
  if (!given) return { model };
  const { url, ...rest } = await resolveUpstream(given, `${pointer}/fallback/upstream`, layers);
  if (!url) throw layers.error(`${pointer}/fallback/upstream`, 'needs url');
  const isSameServer = url === own.url && !rest.apiKey && rest.query === own.query;
  return isSameServer ? { model } : { model, upstream: { timeoutMs: own.timeoutMs, ...rest, url } };
}

export function checkFallback({ recovery, fallback }: Profile, pointer: string, layers: Layers): void {
  if (recovery.includes('fallback') && !fallback?.model && !fallback?.upstream)
    throw layers.error(`${pointer}/recovery`, 'lists fallback, so set fallback.model or another fallback.upstream');
}
