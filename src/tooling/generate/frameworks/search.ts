// Finds the framework tools and JSON definitions among a module's exports. It runs in the extractor's process.
import { asObject, asString, type Fields, isObject } from '../../../util/json/value.ts';
import type { Extracted } from '../run-extractor.ts';
import { causeOf, zodHeldBy } from '../zod-exports.ts';
import { ZOD_HOLDER_KEYS } from '../zod-keys.ts';
import { aiSdk } from './ai-sdk.ts';
import { jsonDefinitions } from './json-definitions.ts';
import { isToolClass, langChain } from './langchain.ts';
import { mcpServer } from './mcp-server.ts';
import { openAiAgents } from './openai-agents.ts';
import type { FrameworkReader } from './reader.ts';

/** The first reader that recognises an object reads it. */
const READERS: FrameworkReader[] = [langChain, openAiAgents, mcpServer, aiSdk, jsonDefinitions];

/** The members of a list, record, Map or Set. Those of a list or Set have no name. */
function membersOf(value: object): [string | undefined, unknown][] {
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, (item) => [undefined, item]);
  if (value instanceof Map) return Array.from(value, ([key, item]) => [String(key), item]);
  const prototype = Object.getPrototypeOf(value);
  if (prototype === null || prototype === Object.prototype) return Object.entries(value);
  // Of a class instance, only `tools` is searched.
  return [[undefined, Reflect.get(value, 'tools')]];
}

const looksLikeTool = (value: Fields) =>
  typeof value.description === 'string' &&
  ZOD_HOLDER_KEYS.some((key) => isObject(value[key]) || typeof value[key] === 'function');

export async function findFrameworkTools(file: string, exports: Fields) {
  const tools: Extracted[] = [];
  const visited = new Set<unknown>();
  const alreadyRead = new Set<unknown>();
  const zodObjects = new Map<unknown, string>();
  const readerOf = (value: unknown, name?: string) =>
    isObject(value) ? READERS.find((reader) => reader.recognises(value, { file, name })) : undefined;
  const add = (tool: Extracted) => tools.push({ ...tool, origin: 'framework' });

  async function visit(value: unknown, exportName: string, name?: string): Promise<void> {
    if (typeof value !== 'object' || value === null) return;
    const reader = readerOf(value, name);
    const fields = value as Fields;
    // A tool that is named by its key is another tool under each key.
    if (visited.has(value) && !(name && reader?.isNamedByKey?.(fields))) return;
    visited.add(value);
    if (reader) {
      alreadyRead.add(value);
      try {
        const reading = await reader.read(fields, { file, name });
        reading.tools?.forEach(add);
        await visit(reading.holds, exportName);
      } catch (error) {
        add({ name: name ?? exportName, error: causeOf(error) });
      }
    } else if (zodHeldBy(value)) zodObjects.set(value, String(fields.name ?? name ?? exportName));
    else if (looksLikeTool(fields)) {
      const skipReason = 'its schema is neither JSON Schema nor a Zod schema';
      tools.push({ name: String(fields.name ?? name ?? exportName), skipReason, origin: 'zod-object' });
    } else {
      // In a list of definitions every entry counts, so that a built-in or broken one is not passed over.
      const isToolList = Array.isArray(value) && value.some((item) => readerOf(item) === jsonDefinitions);
      for (const [key, member] of membersOf(value)) {
        const isOtherEntry = isToolList && isObject(member) && !readerOf(member) && !zodHeldBy(member);
        if (isOtherEntry) add({ name: exportName, definition: member });
        else await visit(member, exportName, key);
      }
    }
  }

  // An export's name is a tool's name only if no record gives that tool a key.
  const entries = Object.entries(exports);
  const needsKey = ([name, value]: [string, unknown]) => readerOf(value, name)?.isNamedByKey?.(value as Fields);
  for (const [name, value] of entries.filter((entry) => !needsKey(entry))) await visit(value, name, name);
  const unkeyed = entries.filter((entry) => needsKey(entry) && !visited.has(entry[1]));
  for (const [name, value] of unkeyed) await visit(value, name, asString(asObject(value).name) ?? name);

  for (const [name, value] of entries) {
    if (!isToolClass(value) || [...alreadyRead].some((each) => each instanceof value)) continue;
    if (entries.some(([, other]) => isToolClass(other) && other.prototype instanceof value)) continue;
    const skipReason = 'the class needs arguments; export an instance of it';
    if (value.length > 0) add({ name, skipReason });
    else await visit(new value(), name, name);
  }
  return { tools, alreadyRead, zodObjects };
}
