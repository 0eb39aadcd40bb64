import type { Tool } from '../../../core/tool.ts';
import { asObject, type Fields } from '../../../util/json/value.ts';
import { argumentTypes } from '../../../validation/schema/compile.ts';

export const propertiesOf = ({ schema }: Tool): Fields => asObject(asObject(schema).properties);

export const declares = (tool: Tool, key: string): boolean =>
  Object.hasOwn(propertiesOf(tool), key) || argumentTypes(tool.schema, key) !== undefined;
