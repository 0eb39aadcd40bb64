import { asArray, asObject, type Fields } from '../../../util/json/value.ts';
import { importFrom } from './loaded-packages.ts';
import { callMethod, type FrameworkReader } from './reader.ts';

type FunctionCalling = { convertToOpenAITool(tool: unknown): unknown };

const isRunnable = (value: Fields) => Array.isArray(value.lc_namespace);
const isToolkit = (value: Fields) => typeof value.getTools === 'function' && Array.isArray(value.tools);
/** What `createAgent` returns. */
const isAgent = (value: Fields) => typeof value.drawMermaid === 'function' && 'options' in value;

export const langChain: FrameworkReader = {
  recognises: (value) => isRunnable(value) || isToolkit(value) || isAgent(value),
  async read(value, { file }) {
    if (isToolkit(value)) return { holds: [await callMethod(value, 'getTools')] };
    if (isAgent(value)) {
      const { tools, middleware, responseFormat } = asObject(value.options);
      const skipReason = "the agent's response format is sent as a tool to some models only";
      return {
        tools: responseFormat ? [{ name: 'responseFormat', skipReason }] : [],
        holds: [tools, ...asArray(middleware).map((each) => asObject(each).tools)],
      };
    }
    if (typeof value.name === 'string' && value.schema) {
      const core = await importFrom<FunctionCalling>('@langchain/core', '/utils/function_calling', file);
      return { tools: [{ name: value.name, definition: core.convertToOpenAITool(value) }] };
    }
    // This is a `ToolNode`, a graph, a chain, or a model with bound tools.
    const bound = [value, value.kwargs, value.config, value.defaultOptions].map((each) => asObject(each).tools);
    return { holds: [...bound, value.bound, value.steps, Object.values(asObject(value.nodes))] };
  },
};

/** Whether an export is a class that extends one of LangChain's tool classes. */
export function isToolClass(value: unknown): value is new () => unknown {
  if (typeof value !== 'function') return false;
  const parent = Object.getPrototypeOf(value);
  return parent.name === 'StructuredTool' || isToolClass(parent);
}
