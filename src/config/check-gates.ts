import type { Gate, RuleSettings } from '../core/options.ts';
import { guards } from '../validation/rules/gates.ts';
import { permits } from '../validation/rules/policy.ts';
import { covers } from '../validation/rules/skills.ts';
import type { Layers } from './layer.ts';
import { levelsOf } from './profile.ts';
import type { Settings } from './settings.ts';
import { unenforcedIn } from './unenforced.ts';

/** The tools that must pass before `name` may be called, directly or through other gates. */
function awaitedBy(name: string, gates: readonly Gate[]): Set<string> {
  const direct = (tool: string) => gates.flatMap((gate) => (guards(gate, { name: tool }) ? gate.require : []));
  const awaited = new Set(direct(name));
  for (const check of awaited) for (const earlier of direct(check)) awaited.add(earlier);
  return awaited;
}

function flawOf(gate: Gate, gates: readonly Gate[]): string | undefined {
  const { require, beforeTools = [], sameArguments = [], beforeAnswer, passes } = gate;
  if (beforeTools.length === 0 && !beforeAnswer) return 'guards nothing; set beforeTools or beforeAnswer';
  if (beforeTools.length === 0 && sameArguments.length > 0) return 'has sameArguments, which needs beforeTools';
  const circular = require.find((name) => beforeTools.includes(name) || awaitedBy(name, gates).has(name));
  if (circular) return `can never open: ${circular} would have to pass before it may be called`;
  if (passes === false) return 'can never open: passes is false';
  const unenforced = unenforcedIn(passes);
  return unenforced && `cannot use passes${unenforced.schemaPath}: ${unenforced.message}`;
}

/** Describes the policy or skill, if any, that offers the model a guarded tool but not the tool that opens its gate. */
function obstacleTo(gate: Gate, { policy, skills = [] }: RuleSettings): string | undefined {
  for (const skill of [undefined, ...skills]) {
    const isOffered = (name: string) => permits(policy, { name }) && covers(skill, { name });
    const missing = gate.require.find((name) => !isOffered(name));
    const stuck = gate.beforeTools?.find(isOffered);
    if (missing && stuck)
      return `${skill ? `the skill ${skill.name}` : 'the policy'} allows ${stuck} but not ${missing}`;
  }
  return undefined;
}

/** Refuses a gate that guards nothing or could never open. */
export function checkGates(settings: Settings, layers: Layers): void {
  const levels = levelsOf(settings);
  for (const { name, pointer, profile } of levels) {
    const { gates = [] } = profile;
    for (const [index, gate] of gates.entries()) {
      const inherited = settings.gates?.indexOf(gate) ?? -1;
      const refuse = (problem: string) =>
        layers.error(inherited < 0 ? `${pointer}/gates/${index}` : `/gates/${inherited}`, problem);
      const flaw = flawOf(gate, gates);
      if (flaw) throw refuse(flaw);
      const obstacle = obstacleTo(gate, profile);
      if (obstacle) throw refuse(`can never open${name ? ` in the profile ${name}` : ''}: ${obstacle}`);
      const isUsable = ({ gates, policy }: RuleSettings) =>
        gates?.includes(gate) && gate.require.every((name) => permits(policy, { name }));
      if (!gate.beforeTools?.length && !levels.some((level) => isUsable(level.profile)))
        throw refuse('would never apply: the policy denies a tool that it requires');
    }
  }
}
