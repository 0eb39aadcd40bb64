import { asObject, type Fields } from '../../../util/json/value.ts';
import { importFrom, isInstalled, loadedFileOf } from './loaded-packages.ts';
import { type FrameworkReader, functionTool, hostedTool } from './reader.ts';

type Converter = (schema: unknown) => { jsonSchema: unknown };

const isAgent = (value: Fields) => String(value.version).startsWith('agent-') && 'tools' in value;
const isProviderTool = (value: Fields) => /^provider(-defined)?$/.test(String(value.type)) && 'id' in value;

/** Version 4 keeps the schema under `parameters`. */
const schemaOf = (value: Fields) => value.inputSchema ?? value.parameters;

const isSdkSchema = (schema: unknown) =>
  typeof schema === 'function' || ['~standard', '_def', 'jsonSchema'].some((key) => key in asObject(schema));

export const aiSdk: FrameworkReader = {
  // The SDK's `tool()` returns its argument unchanged, so a tool is told from a plain object by the SDK's presence.
  recognises(value, { file }) {
    if (isAgent(value) || isProviderTool(value)) return true;
    if (!isSdkSchema(schemaOf(value))) return false;
    const canRun = typeof value.execute === 'function';
    // The SDK ignores a name, so an object that has one is more likely the user's own.
    if (typeof value.name === 'string') return canRun && 'inputSchema' in value && loadedFileOf('ai') !== undefined;
    return loadedFileOf('ai') !== undefined || (canRun && isInstalled('ai', file));
  },
  isNamedByKey: (value) => !isAgent(value),
  async read(value, { file, name = value.name }) {
    if (isAgent(value)) return { holds: [value.tools] };
    if (isProviderTool(value)) return { tools: [hostedTool(name ?? value.id)] };
    if (name === undefined || name === 'default')
      throw new Error('the AI SDK names a tool by its key, so export it in a record such as { weather: tool(...) }');
    const sdk = await importFrom<{ asSchema?: Converter; zodSchema: Converter }>('ai', '', file);
    const schema = schemaOf(value);
    const converted = 'jsonSchema' in asObject(schema) ? asObject(schema) : (sdk.asSchema ?? sdk.zodSchema)(schema);
    return { tools: [functionTool(name, value.description, await converted.jsonSchema, value.strict)] };
  },
};
