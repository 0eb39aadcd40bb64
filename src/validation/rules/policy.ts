import type { Policy, Risk } from '../../core/options.ts';
import type { Tool, ToolName } from '../../core/tool.ts';
import { isNamedBy } from './rule.ts';

const RANKS: Record<Risk, number> = { safe: 0, read: 1, write: 2, destructive: 3 };

function rankOf(tool: ToolName, { risk = {}, defaultRisk = 'destructive' }: Policy): number {
  let highest = -1;
  for (const [pattern, level] of Object.entries(risk))
    if (RANKS[level] > highest && isNamedBy([pattern], tool)) highest = RANKS[level];
  return highest < 0 ? RANKS[defaultRisk] : highest;
}

export function permits(policy: Policy | undefined, tool: ToolName): boolean {
  if (!policy) return true;
  const { allow, deny, maxRisk } = policy;
  if ((deny && isNamedBy(deny, tool)) || (allow && !isNamedBy(allow, tool))) return false;
  return !maxRisk || rankOf(tool, policy) <= RANKS[maxRisk];
}

const verdicts = new WeakMap<Policy, WeakMap<Tool, boolean>>();

/**
 * `permits` with a cache. An agent sends the same tools with every request, and each must be matched against every
 * pattern.
 */
export function cachedPermits(policy: Policy | undefined): (tool: Tool) => boolean {
  if (!policy) return () => true;
  const known = verdicts.get(policy) ?? new WeakMap<Tool, boolean>();
  verdicts.set(policy, known);
  return (tool) => {
    if (!known.has(tool)) known.set(tool, permits(policy, tool));
    return known.get(tool) === true;
  };
}
