// Refuses rules that would silently restrict nothing.
import { childPointer } from '../util/json/pointer.ts';
import type { Layers } from './layer.ts';
import { levelsOf } from './profile.ts';
import type { ProfileInput, Settings } from './settings.ts';

/** Says why no tool could have a name that matches `pattern`, in words that follow the setting's name. */
export function flawInToolName(pattern: string): string | undefined {
  if (/[\s,;|，、；]/.test(pattern))
    return 'must be one name with no space or comma; give each name an item of its own';
  if (/[^\p{L}\p{M}\p{N}_.:/@*-]|(^|[_-])\.\*/u.test(pattern))
    return "must be a tool's name, in which only * is special; it is not a regular expression, and takes no arguments";
  return undefined;
}

/** These fields of a request switch a provider's tool on, and rules know that tool by its own name. */
const TOOLS_BY_FIELD = new Map([
  ['web_search_options', 'web_search'],
  ['mcp_servers', 'mcp_toolset'],
]);

type NameList = [pointer: string, names: string[] | undefined];

/** Refuses an item of a list of tools or models, in the settings at `pointer`, that could match none. */
export function checkToolNames(input: ProfileInput & { models?: string[] }, pointer: string, layers: Layers): void {
  const { policy, gates = [], skills = [], models = [] } = input;
  const lists: NameList[] = [
    ['/policy/allow', policy?.allow],
    ['/policy/deny', policy?.deny],
    ...gates.map((gate, index): NameList => [`/gates/${index}/require`, gate.require]),
    ...gates.map((gate, index): NameList => [`/gates/${index}/beforeTools`, gate.beforeTools]),
    ...skills.map((skill, index): NameList => [`/skills/${index}/tools`, skill.tools]),
  ];
  const check = (at: string, name: string) => {
    const flaw = flawInToolName(name);
    if (flaw) throw layers.error(pointer + at, flaw);
    const tool = TOOLS_BY_FIELD.get(name);
    if (tool) throw layers.error(pointer + at, `names a field of the request; write ${tool}, which is its tool`);
  };
  for (const [at, names = []] of lists) for (const [index, name] of names.entries()) check(`${at}/${index}`, name);
  for (const name of Object.keys(policy?.risk ?? {})) check(childPointer('/policy/risk', name), name);

  const joined = models.findIndex((name) => /,|^\s|\s$/.test(name));
  if (joined >= 0)
    throw layers.error(`${pointer}/models/${joined}`, 'must be one name, with no comma and no space at either end');
}

/** Risks restrict nothing without a `maxRisk`. Those of the top level may be there for a profile that has one. */
export function checkRisks(settings: Settings, layers: Layers): void {
  const levels = levelsOf(settings);
  for (const { pointer, profile } of levels) {
    const users = pointer ? [profile] : levels.map((level) => level.profile);
    if (users.some(({ policy }) => policy?.maxRisk)) continue;
    const idle = ['risk', 'defaultRisk'].map((key) => `${pointer}/policy/${key}`).find((at) => layers.has(at));
    if (idle) throw layers.error(idle, 'denies nothing without maxRisk; set that to the highest risk that is allowed');
  }
}
