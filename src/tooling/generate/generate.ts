import { stat } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { fullName } from '../../core/tool.ts';
import { failedTo } from '../../util/files/read.ts';
import { matchesAny, matchesGlob } from '../../util/glob.ts';
import { InputError } from '../../util/input-error.ts';
import type { Candidate, GeneratedTool } from './candidate.ts';
import { fromModule } from './javascript.ts';
import { fromMcp } from './mcp.ts';
import { preferFrameworkTools } from './prefer-framework-tools.ts';
import { fromPython } from './python.ts';
import { fromTypeScript } from './typescript.ts';
import { unexportedTools } from './unexported-tools.ts';

export interface SourceOptions {
  /** The sources are the words of a command that starts an MCP server. */
  mcp?: boolean;
  python?: string;
  headers?: Headers;
  /** The names or globs of the tools to keep. */
  only?: string[];
}

const isUrl = (source: string) => /^https?:\/\//i.test(source) && URL.canParse(source);

async function candidatesIn(source: string, { python, headers }: SourceOptions): Promise<Candidate[]> {
  if (isUrl(source)) return fromMcp(new URL(source), headers);
  if (!/\.(py|[cm]?[jt]s|tsx)$/.test(source))
    throw new InputError(
      `${source} is not a .ts, .js or .py file or a URL; to start an MCP server, use --mcp -- COMMAND`,
    );
  await stat(source).catch(failedTo('read', source));
  if (source.endsWith('.py')) return preferFrameworkTools(await fromPython(source, python));
  const candidates = await (source.endsWith('js') ? fromModule(source) : fromTypeScript(source));
  return preferFrameworkTools([...candidates, ...(await unexportedTools(source, candidates))]);
}

/** The tools that the sources define, and a note for each export that was skipped. */
export async function generateTools(
  sources: string[],
  options: SourceOptions,
): Promise<{ tools: GeneratedTool[]; notes: string[] }> {
  const isCommand = options.mcp && !sources.every(isUrl);
  const found = await Promise.all(isCommand ? [fromMcp(sources)] : sources.map((each) => candidatesIn(each, options)));
  const empty = found.findIndex((each) => each.length === 0);
  if (empty >= 0) throw new InputError(`found no function, schema, model or tool in ${sources[empty]}`);

  return selectTools(found.flat(), options.only);
}

export function selectTools(candidates: Candidate[], only = ['*']): { tools: GeneratedTool[]; notes: string[] } {
  const unmatched = only.find((pattern) => !candidates.some(({ name }) => matchesGlob(pattern, name)));
  if (unmatched !== undefined)
    throw new InputError(
      `--only ${unmatched} matches none of: ${[...new Set(candidates.map(({ name }) => name))].join(', ')}`,
    );

  const tools = new Map<string, GeneratedTool>();
  const notes = new Set<string>();
  for (const { name, skipReason, origin, generate } of candidates) {
    if (!matchesAny(only, name)) continue;
    if (skipReason && !only.includes(name)) {
      notes.add(`left out ${name}: ${skipReason}`);
      continue;
    }
    const tool = generate();
    const key = fullName({ name, namespace: tool.namespace?.name });
    // Several files may re-export one framework tool, and several agents may hold it.
    const isRepeat = origin === 'framework' && isDeepStrictEqual(tools.get(key), tool);
    if (tools.has(key) && !isRepeat) throw new InputError(`two tools are named ${key}`);
    tools.set(key, tool);
  }
  if (tools.size === 0) throw new InputError(['no tool is left', ...notes].join('\n'));
  return { tools: [...tools.values()], notes: [...notes] };
}
