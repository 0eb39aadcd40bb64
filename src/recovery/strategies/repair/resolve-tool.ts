import type { Tool } from '../../../core/tool.ts';
import { foldName } from '../../../util/text/similarity.ts';
import { spend } from '../../../validation/deadline.ts';

const STEPS_PER_NAME = 500;

/**
 * Prefixes that chat templates add to any tool. No other namespace is dropped, as it may mean another server's tool.
 */
const TEMPLATE_NAMESPACE = /^(?:(?:functions?|tools?|default_api)(?:[./]|::?))+/i;

/** `foldName`, with its cost counted towards the deadline. */
export function folded(name: string): string {
  spend(STEPS_PER_NAME + name.length);
  return foldName(name);
}

export const theOnly = <T>(items: readonly T[]): T | undefined => (items.length === 1 ? items[0] : undefined);

/**
 * Finds the tool that `name` means, ignoring a template's prefix, Kimi's `:0` counter, case and separators. The closest
 * spelling wins. If several tools match equally, it returns undefined.
 */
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
