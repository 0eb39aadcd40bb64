// Tools that the upstream runs by itself.
import type { ModelRequest } from '../../core/request.ts';
import type { Tool } from '../../core/tool.ts';
import type { Json } from '../../util/json/json.ts';
import { asObject, type Fields } from '../../util/json/value.ts';
import type { WireRequest } from '../protocol.ts';

const READ_ONLY =
  /^(?:openrouter:)?(?:web_|file_search|tool_search|image_generation|advisor|datetime|browse|search$|visit$|x_|view_)/;

/** Whether running the tool again could do harm. One that is not known is taken to. */
export const hasSideEffects = (name: string): boolean => !READ_ONLY.test(name);

/** A field of the request, other than `tools`, that gives the model one of the upstream's tools. */
interface Switch {
  field: string;
  tool: Tool;
  isOn(value: Json): boolean;
  /** Returns the field's value with the tool turned off. Without this the field is left out. */
  turnOff?(value: Json): unknown;
}

const WEB_SEARCH: Tool = { kind: 'builtin', name: 'web_search' };
const MCP_TOOLSET: Tool = { kind: 'builtin', name: 'mcp_toolset' };

const isWebPlugin = (plugin: Json) => plugin.get('id')?.parse() === 'web' && plugin.get('enabled')?.parse() !== false;

const SWITCHES: Switch[] = [
  // OpenAI, xAI, Alibaba, OpenRouter and Anthropic, in this order.
  { field: 'web_search_options', tool: WEB_SEARCH, isOn: ({ kind }) => kind === 'object' },
  {
    field: 'search_parameters',
    tool: WEB_SEARCH,
    isOn: (value) => value.kind === 'object' && asObject(value.parse()).mode !== 'off',
  },
  { field: 'enable_search', tool: WEB_SEARCH, isOn: (value) => value.parse() === true },
  {
    field: 'plugins',
    tool: WEB_SEARCH,
    isOn: (plugins) => plugins.items().some(isWebPlugin),
    turnOff: (plugins) => plugins.items().filter((plugin) => !isWebPlugin(plugin)),
  },
  { field: 'mcp_servers', tool: MCP_TOOLSET, isOn: (servers) => servers.items().length > 0 },
];

const switchesOn = (body: Json) =>
  SWITCHES.filter(({ field, isOn }) => {
    const value = body.get(field);
    return value !== undefined && isOn(value);
  });

/** Whether the tool is defined in a list of tools, and not merely switched on by another field. */
export const isListed = (tool: Tool): boolean => tool !== WEB_SEARCH && tool !== MCP_TOOLSET;

/** Whether the model was shown any tool that it could try to call. */
export const offersTools = ({ tools, moreToolsUpstream }: ModelRequest): boolean =>
  moreToolsUpstream || tools.some(isListed);

/**
 * Adds the tools that other fields switch on, so that rules apply to them too. If they are the request's only tools, the
 * model has nothing that the client could run, and its reply is judged as one to a request without tools.
 */
export function withSwitchedOnTools<Request extends WireRequest>(
  request: Request,
  toolsInHistory: (request: Request) => Tool[] = () => [],
): Request {
  const { body, tools, toolChoice } = request;
  const added = switchesOn(body)
    .map(({ tool }) => tool)
    .filter((tool) => !tools.some(({ kind, name }) => kind === 'builtin' && name === tool.name));
  if (added.length === 0) return request;
  const mayCall = toolChoice.mode !== 'auto' || offersTools(request) || toolsInHistory(request).length > 0;
  return {
    ...request,
    tools: [...tools, ...new Set(added)],
    toolChoice: mayCall ? toolChoice : { ...toolChoice, mode: 'none' },
  };
}

/** Returns the fields to change in order to switch the given tools off. */
export function switchedOff(body: Json, without: readonly Tool[]): Fields {
  const edits = switchesOn(body)
    .filter(({ tool }) => without.some(({ kind, name }) => kind === 'builtin' && name === tool.name))
    .map(({ field, turnOff }) => [field, turnOff?.(body.get(field) as Json)]);
  return Object.fromEntries(edits);
}
