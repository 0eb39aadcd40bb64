import type { Tool } from '../../../core/tool.ts';
import { asObject, type Fields } from '../../../util/json/value.ts';
import { argumentTypes } from '../../../validation/schema/compile.ts';

export const propertiesOf = ({ schema }: Tool): Fields => asObject(asObject(schema).properties);

export const declares = (tool: Tool, key: string): boolean =>
  Object.hasOwn(propertiesOf(tool), key) || argumentTypes(tool.schema, key) !== undefined;

const propertyNames = new WeakMap<Tool, Set<string>>();

/** Whether an object at any depth of the tool's schema has a property of this name. */
export function declaresAnywhere(tool: Tool, key: string): boolean {
  let names = propertyNames.get(tool);
  if (!names) {
    names = new Set();
    // A set visits each part once, even if a library's caller gives a schema that contains itself.
    const pending = new Set([tool.schema]);
    for (const part of pending) {
      if (typeof part !== 'object' || part === null) continue;
      for (const name of Object.keys(asObject(asObject(part).properties))) names.add(name);
      for (const child of Object.values(part)) pending.add(child);
    }
    propertyNames.set(tool, names);
  }
  return names.has(key);
}
