import { checkAccess } from './check-access.ts';
import { checkNames } from './check-names.ts';
import { checkFallback, resolveFallback } from './fallback.ts';
import { Layers, overlay } from './layer.ts';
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
  const upstream = await resolveUpstream((input.upstream ?? {}) as UpstreamInput, `${pointer}/upstream`, layers);
  if (!input.pinnedTools) return { ...input, upstream };
  const { readDefinitions } = await import('./tool-files.ts');
  const definitions = await readDefinitions(layers.path(`${pointer}/pinnedTools`, input.pinnedTools));
  const pinnedTools = definitions.map(({ kind, name, namespace, schema }) => ({ kind, name, namespace, schema }));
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
    const profile = overlay(inherited(top, own), await resolveOwn(own, pointer, layers)) as unknown as Profile;
    // A profile's fallback replaces the top level's whole, so that one server's key never goes to another.
    if (own.fallback) profile.fallback = await resolveFallback(own.fallback, profile.upstream, pointer, layers);
    checkFallback(profile, pointer, layers);
    profiles.push([name, profile]);
  }
  const settings = { ...top, profiles: Object.fromEntries(profiles) as Record<string, Profile & { models: string[] }> };
  checkAccess(settings, layers);
  if (settings.gates || profiles.length > 0) (await import('./check-gates.ts')).checkGates(settings, layers);
  return settings;
}

/**
 * Complete settings from the shape that the file has. Paths are relative to the working directory,
 * and no `CALLSIEVE_*` variable is read. Throws an InputError for a wrong setting.
 */
export const resolveSettings = async (input: SettingsInput): Promise<Settings> =>
  resolveLayers(new Layers([{ values: { ...input }, place: () => 'settings' }]), process.env);
