// Matches the tool names in the rules. What grants a tool is matched exactly, and what restricts one is matched
// loosely, so that a slip in a name never leaves a tool unguarded.
import { LRUCache } from 'lru-cache';
import { fullName, type ToolName } from '../../core/tool.ts';
import { matchesAny, matchesGlob } from '../../util/glob.ts';
import { foldName } from '../../util/text/similarity.ts';

/** Whether one of a setting's globs matches the tool's name exactly, with or without its namespace. */
export const isNamedBy = (patterns: readonly string[], tool: ToolName): boolean =>
  matchesAny(patterns, tool.name) || (tool.namespace !== undefined && matchesAny(patterns, fullName(tool)));

interface Spelling {
  /** The name without case and separators. */
  folded: string;
  /**
   * The name in lower case with `_` for each separator, without and with a `_` between camel-case words. Globs are
   * matched against these, because without its separator `*_rm` would match `confirm`.
   */
  separated: string[];
}

const SEPARATOR = /[\s./:\\-]/g;
const separate = (name: string) => name.replace(SEPARATOR, '_').toLowerCase();

const spellings = new LRUCache<string, Spelling>({
  maxSize: 2 ** 18,
  sizeCalculation: (_, name) => name.length + 16,
  memoMethod(written) {
    // OpenAI's models see every function in the namespace `functions`, so that prefix turns up in logs and settings.
    const name = written.normalize('NFKC').replace(/^functions\.(?!\*$)/, '');
    const words = name.replace(/(?<=[\p{Ll}\d])(?=\p{Lu})/gu, '_');
    return { folded: foldName(separate(name)), separated: [separate(name), separate(words)] };
  },
});

function resembles(pattern: string, name: string): boolean {
  const [wanted, given] = [spellings.memo(pattern), spellings.memo(name)];
  if (!pattern.includes('*')) return wanted.folded === given.folded;
  return wanted.separated.some((glob) => given.separated.some((text) => matchesGlob(glob, text)));
}

/** The name without the namespace that a client wrote into it, as in `mcp__db__drop_table`. */
const withoutPrefix = (name: string): string => name.split(/__|[./:]/).at(-1) || name;

/** Like `isNamedBy`, but case, separators and a namespace that is written into the tool's name make no difference. */
export function isLooselyNamedBy(patterns: readonly string[], tool: ToolName): boolean {
  if (isNamedBy(patterns, tool)) return true;
  const names = [...new Set([tool.name, fullName(tool), withoutPrefix(tool.name)])];
  return patterns.some((pattern) => names.some((name) => resembles(pattern, name)));
}

/** The name by which the request knows the tool that a setting names. A tool of exactly that name comes first. */
export function nameAmong(tools: readonly ToolName[], name: string): string {
  if (tools.some((tool) => isNamedBy([name], tool))) return name;
  const meant = tools.find((tool) => isLooselyNamedBy([name], tool));
  return meant ? fullName(meant) : name;
}
