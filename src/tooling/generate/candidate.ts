import { isLegalName } from '../../core/tool.ts';
import { valueAt } from '../../util/json/pointer.ts';
import { asObject, asString, type Fields } from '../../util/json/value.ts';

/** A tool that was made from code. */
export interface GeneratedTool {
  name: string;
  description?: string;
  schema: Fields;
  /** OpenAI's strict mode, where the framework sets it. */
  strict?: boolean;
  namespace?: { name: string; description?: string };
}

/** Something in a source that may become a tool. It is converted only if it is picked, since that can fail. */
export interface Candidate {
  name: string;
  /** Why it is skipped unless `--only` gives its exact name. A model that is part of another is an example. */
  skipReason?: string;
  /**
   * `framework` is a framework's tool object or a JSON definition, and `zod-object` a plain object that holds a Zod
   * schema. A function, a model or a bare schema has no origin: nothing marks it as a tool.
   */
  origin?: 'framework' | 'zod-object';
  generate(): GeneratedTool;
}

/** Model servers refuse a schema whose root is only a `$ref`, which is what a recursive model gives. */
function inlineRoot({ $ref, ...rest }: Fields): Fields {
  if (typeof $ref !== 'string') return rest;
  return { ...asObject(valueAt(rest, $ref)), ...rest };
}

/** The tool that a schema describes. Its description, and its title if that is a legal name, become the tool's. */
export function fromSchema(name: string, whole: Fields): GeneratedTool {
  const { $schema, title, description, ...schema } = inlineRoot(whole);
  return {
    name: typeof title === 'string' && isLegalName(title) ? title : name,
    description: asString(description),
    schema,
  };
}
