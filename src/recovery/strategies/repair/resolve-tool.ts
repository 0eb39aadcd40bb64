import type { Tool } from '../../../core/tool.ts';
import { foldName } from '../../../util/text/similarity.ts';
import { spend } from '../../../validation/deadline.ts';

const STEPS_PER_NAME = 500;

/** These say only that it is a tool. Any other namespace may mean another server's. */
const TEMPLATE_NAMESPACE = /^(?:(?:functions?|tools?|default_api)(?:[./]|::?))+/i;

/** What is left of a name without its case and separators. */
export function folded(name: string): string {
  spend(STEPS_PER_NAME + name.length);
  return foldName(name);
}

export const theOnly = <T>(items: readonly T[]): T | undefined => (items.length === 1 ? items[0] : undefined);

/** The one tool that `name` spells, but for a template's namespace, Kimi's counter, case and separators. */
export function resolveTool(tools: readonly Tool[], name: string): Tool | undefined {
  spend(tools.length * STEPS_PER_NAME);
  const spellings = [name, name.replace(TEMPLATE_NAMESPACE, '').replace(/:\d{1,9}$/, '')];
  const namesOf = (tool: Tool) => (tool.namespace ? [tool.name, `${tool.namespace}.${tool.name}`] : [tool.name]);
  for (const normalise of [String, folded]) {
    for (const spelling of spellings.map((text) => normalise(text))) {
      const matches = tools.filter((tool) => namesOf(tool).some((declared) => normalise(declared) === spelling));
      if (matches.length > 0) return theOnly(matches);
    }
  }
  return undefined;
}
