import { checkAccess } from './check-access.ts';
import { checkNames } from './check-names.ts';
import { checkRisks, checkToolNames } from './check-rules.ts';
import { checkFallback, resolveFallback } from './fallback.ts';
import { Layers, overlay } from './layer.ts';
import { keepRestrictions } from './restrictions.ts';
import { SCHEMA } from './schema.ts';
import type { Profile, ProfileInput, Settings, SettingsInput, UpstreamInput } from './settings.ts';
import { resolveStore } from './store.ts';
import { noUpstream, resolveUpstream } from './upstream.ts';
import type { Env } from './variables.ts';

/**
 * Resolves the upstream URL and reads the files that `input` names. `input` is the top level, or the profile at
 * `pointer`.
 */
async function resolveOwn(input: ProfileInput, pointer: string, layers: Layers): Promise<object> {
  checkNames(input, pointer, layers);
  checkToolNames(input, pointer, layers);
  const upstream = await resolveUpstream((input.upstream ?? {}) as UpstreamInput, `${pointer}/upstream`, layers);
  if (!input.pinnedTools) return { ...input, upstream };
  const { readPinnedTools } = await import('./pinned-tools.ts');
  const pinnedTools = await readPinnedTools(layers.fileToRead(`${pointer}/pinnedTools`, input.pinnedTools));
  return { ...input, upstream, pinnedTools };
}

/**
 * The settings that a profile inherits. An API key belongs to its server, so a profile with its own URL does not
 * inherit it.
 */
function inherited(top: Settings, { upstream }: ProfileInput): object {
  const shared = Object.entries(top).filter(([key]) => SCHEMA.definitions.profile?.properties?.[key]);
  const hasOwnServer = (upstream as UpstreamInput | undefined)?.url !== undefined;
  return {
    ...Object.fromEntries(shared),
    upstream: { ...top.upstream, ...(hasOwnServer && { apiKey: undefined }) },
    models: [],
  };
}

export async function resolveLayers(layers: Layers, env: Env): Promise<Settings> {
  const { $schema: _, ...input } = layers.values as SettingsInput & { $schema?: string };
  const top = { ...(await resolveOwn(input, '', layers)), ...resolveStore(layers, env) } as Settings;
  if (!top.upstream.url) throw noUpstream();
  if (input.fallback) top.fallback = await resolveFallback(input.fallback, top.upstream, '', layers);
  checkFallback(top, '', layers);

  const profiles: [string, object][] = [];
  for (const [name, own] of Object.entries(input.profiles ?? {})) {
    const pointer = `/profiles/${name}`;
    const resolved = keepRestrictions(top, await resolveOwn(own, pointer, layers), pointer, layers);
    const profile = overlay(inherited(top, own), resolved) as unknown as Profile;
    // A profile's fallback replaces the top level's whole, so that one server's key never goes to another.
    // An inherited one is resolved again, because the top level's own server may be another server to the profile.
    const fallback = own.fallback ?? input.fallback;
    if (fallback)
      profile.fallback = await resolveFallback(fallback, profile.upstream, own.fallback ? pointer : '', layers);
    checkFallback(profile, pointer, layers);
    profiles.push([name, profile]);
  }
  const settings = { ...top, profiles: Object.fromEntries(profiles) as Record<string, Profile & { models: string[] }> };
  checkAccess(settings, layers);
  checkRisks(settings, layers);
  if (settings.gates || profiles.length > 0) (await import('./check-gates.ts')).checkGates(settings, layers);
  return settings;
}

/**
 * Complete settings from the shape that the file has. Paths are relative to the working directory,
 * and no `CALLSIEVE_*` variable is read. Throws an InputError for a wrong setting.
 */
export const resolveSettings = async (input: SettingsInput): Promise<Settings> =>
  resolveLayers(new Layers([{ values: { ...input }, place: () => 'settings' }]), process.env);
