import { SCHEMA_KEYS } from '../../core/tool-definition.ts';

/** Where the tool objects of the AI SDK, the Agents SDK and LangChain keep their Zod schema. */
export const ZOD_HOLDER_KEYS = [...SCHEMA_KEYS, 'schema'];
