import { matchesAny } from '../util/glob.ts';
import type { Profile, Settings, UpstreamSettings } from './settings.ts';

/** What a request says about the profile that it should get. */
interface Hints {
  /** The profile that the client's key is restricted to. */
  keyProfile?: string;
  /** The `x-callsieve-profile` header. */
  header?: string;
  model?: string;
}

/**
 * Picks the key's profile, or else the header's, or else the first that lists the model. Failing those it picks the
 * top-level settings, which have no name. Returns undefined if the key or header names an unknown profile.
 */
export function pickProfile(
  settings: Settings,
  { keyProfile, header, model = '' }: Hints,
): { name?: string; profile: Profile } | undefined {
  const { profiles } = settings;
  const name =
    keyProfile || header || Object.keys(profiles).find((each) => matchesAny(profiles[each]?.models ?? [], model));
  if (name === undefined) return { profile: settings };
  return Object.hasOwn(profiles, name) ? { name, profile: profiles[name] as Profile } : undefined;
}

/** Lists the top-level settings and then each profile, with its JSON Pointer in the settings. */
export const levelsOf = (settings: Settings): { name?: string; pointer: string; profile: Profile }[] => [
  { pointer: '', profile: settings },
  ...Object.entries(settings.profiles).map(([name, profile]) => ({ name, pointer: `/profiles/${name}`, profile })),
];

/** Every server that the settings name, with its JSON Pointer. */
export const upstreamsOf = (settings: Settings): { pointer: string; upstream: UpstreamSettings }[] =>
  levelsOf(settings).flatMap(({ pointer, profile: { upstream, fallback } }) => [
    { pointer: `${pointer}/upstream`, upstream },
    ...(fallback?.upstream ? [{ pointer: `${pointer}/fallback/upstream`, upstream: fallback.upstream }] : []),
  ]);
