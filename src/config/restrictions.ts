import { isDeepStrictEqual } from 'node:util';
import type { RuleSettings } from '../core/options.ts';
import type { Layers } from './layer.ts';

/**
 * Adds the top level's denied tools, gates and pinned tools to those of the profile at `pointer`. If the profile's
 * lists replaced them, as other lists do, denying one more tool would allow all the rest.
 */
export function keepRestrictions(top: RuleSettings, own: RuleSettings, pointer: string, layers: Layers): RuleSettings {
  function join<Item>(key: string, added: readonly Item[], kept: readonly Item[] = []): Item[] {
    if (added.length === 0 && kept.length > 0)
      throw layers.error(
        `${pointer}/${key}`,
        "is empty, but a profile cannot lift the top level's list; move that list to the profiles that need it",
      );
    return [...added, ...kept.filter((item) => !added.some((other) => isDeepStrictEqual(item, other)))];
  }
  const { policy, gates, pinnedTools } = own;
  return {
    ...own,
    ...(policy?.deny && { policy: { ...policy, deny: join('policy/deny', policy.deny, top.policy?.deny) } }),
    ...(gates && { gates: join('gates', gates, top.gates) }),
    ...(pinnedTools && { pinnedTools: join('pinnedTools', pinnedTools, top.pinnedTools) }),
  };
}
