import type { Policy, Risk } from '../../core/options.ts';
import type { Tool, ToolName } from '../../core/tool.ts';
import { isLooselyNamedBy, isNamedBy } from './names.ts';

const RANKS: Record<Risk, number> = { safe: 0, read: 1, write: 2, destructive: 3 };

/** A name that matches only loosely can raise a tool's risk, but cannot lower it below `defaultRisk`. */
function rankOf(tool: ToolName, { risk = {}, defaultRisk = 'destructive' }: Policy): number {
  const matches = Object.entries(risk).filter(([pattern]) => isLooselyNamedBy([pattern], tool));
  const isRated = matches.some(([pattern]) => isNamedBy([pattern], tool));
  return Math.max(isRated ? 0 : RANKS[defaultRisk], ...matches.map(([, level]) => RANKS[level]));
}

export function permits(policy: Policy | undefined, tool: ToolName): boolean {
  if (!policy) return true;
  const { allow, deny, maxRisk } = policy;
  if ((deny && isLooselyNamedBy(deny, tool)) || (allow && !isNamedBy(allow, tool))) return false;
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
