/**
 * A `function` tool takes a JSON object. A `freeform` tool takes any text, and a `builtin` tool is defined by the
 * provider, so calls to those two are checked by name only.
 */
export type ToolKind = 'function' | 'freeform' | 'builtin';

export interface Tool {
  kind: ToolKind;
  name: string;
  /** Tools in different namespaces may share a name. */
  namespace?: string;
  /** The JSON Schema of the arguments as the client sent it. Requests share it, so it is never changed. */
  schema?: unknown;
}

export type ToolName = Pick<Tool, 'name' | 'namespace'>;

export const findTool = (tools: readonly Tool[], { name, namespace }: ToolName): Tool | undefined =>
  tools.find((tool) => tool.name === name && tool.namespace === namespace);

/** Every definition of the name, since a client may declare it more than once. */
export const findTools = (tools: readonly Tool[], { name, namespace }: ToolName): Tool[] =>
  tools.filter((tool) => tool.name === name && tool.namespace === namespace);

/** Whether model servers accept the name, in a definition or in history. */
export const isLegalName = (name: string): boolean => /^[\w-]{1,64}$/.test(name);

export const fullName = ({ name, namespace }: ToolName): string => (namespace ? `${namespace}.${name}` : name);

/** Returns the nearest name that model servers accept. */
export const toLegalName = (name: string): string => name.slice(0, 64).replace(/[^\w-]/g, '_');

/** Clients declare these only to keep a server's tool handling switched on, and tell the model never to call them. */
const PLACEHOLDERS = new Set(['DeferredToolPlaceholder', '_noop', 'dummy_tool']);

/** Whether recovery may suggest the tool to the model. */
export const isRecommendable = ({ name }: Tool): boolean => !PLACEHOLDERS.has(name);
