import { asArray, asObject, type Fields } from '../../../util/json/value.ts';
import type { Extracted } from '../run-extractor.ts';
import { importFrom } from './loaded-packages.ts';
import { callMethod, type FrameworkReader, functionTool, hostedTool } from './reader.ts';

const isTool = (value: Fields) => value.type === 'function' && typeof value.invoke === 'function';
const isHostedTool = (value: Fields) => value.type === 'hosted_tool';
const isHandoff = (value: Fields) => 'toolName' in value && 'inputJsonSchema' in value;
const isAgent = (value: Fields) => Array.isArray(value.tools) && Array.isArray(value.handoffs);

/** The SDK keeps a tool's namespace under symbols that it does not export. */
function symbolValue(tool: Fields, description: string): unknown {
  const symbol = Object.getOwnPropertySymbols(tool).find((each) => each.description === description);
  return symbol && Reflect.get(tool, symbol);
}

function readTool(value: Fields): Extracted {
  const tool = functionTool(value.name, value.description, value.parameters, value.strict);
  const name = symbolValue(value, 'functionToolNamespace');
  const description = symbolValue(value, 'functionToolNamespaceDescription');
  return name ? { ...tool, definition: { type: 'namespace', name, description, tools: [tool.definition] } } : tool;
}

/** A predicate that looks at the run fails without one. Its tool is offered in some runs, and so it is written. */
async function isDisabled(value: Fields): Promise<boolean> {
  const { proxy: noRun, revoke } = Proxy.revocable({}, {});
  revoke();
  try {
    return (await callMethod(value, 'isEnabled', noRun, noRun)) === false;
  } catch {
    return false;
  }
}

export const openAiAgents: FrameworkReader = {
  recognises: (value) => isTool(value) || isHostedTool(value) || isHandoff(value) || isAgent(value),
  async read(value, { file }) {
    if (await isDisabled(value))
      return { tools: [{ name: String(value.toolName ?? value.name), skipReason: 'it is disabled' }] };
    if (isTool(value)) return { tools: [readTool(value)] };
    if (isHostedTool(value)) return { tools: [hostedTool(value.name)] };
    if (isHandoff(value))
      return {
        tools: [functionTool(value.toolName, value.toolDescription, value.inputJsonSchema)],
        holds: [value.agent],
      };

    const core = await importFrom<{ getHandoff(target: unknown): unknown }>('@openai/agents-core', '', file);
    const tools = asArray(value.tools).map(asObject);
    const servers = asArray(value.mcpServers).map((server) => ({
      name: String(asObject(server).name),
      skipReason: 'its tools are known only at run time; for an MCP server, give its URL or use --mcp',
    }));
    return {
      tools: [...tools.filter((tool) => !isTool(tool)).map(({ name }) => hostedTool(name)), ...servers],
      holds: [tools.filter(isTool), asArray(value.handoffs).map((target) => core.getHandoff(target))],
    };
  },
};
