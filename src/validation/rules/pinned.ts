import type { Call } from '../../core/reply.ts';
import { findTool, fullName, type Tool } from '../../core/tool.ts';
import { asObject } from '../../util/json/value.ts';
import { foldName } from '../../util/text/similarity.ts';
import { checkArguments } from '../checks/arguments.ts';
import { type Check, forEachCall } from '../checks/context.ts';
import { declaredArguments } from './declared-arguments.ts';
import { isLooselyNamedBy } from './names.ts';

/**
 * A pinned tool without a namespace applies to that name in every namespace that has no pinned tool of its own. One
 * whose name is spelt another way applies to a tool that has none under its exact name.
 */
export function pinsFor(call: Call, pinned: readonly Tool[]): Tool[] {
  const withSchema = pinned.filter(({ schema }) => schema !== undefined);
  const named = withSchema.filter((pin) => pin.name === call.name);
  for (const namespace of [call.namespace, undefined]) {
    const exact = named.filter((pin) => pin.namespace === namespace);
    if (exact.length > 0) return exact;
  }
  return withSchema.filter((pin) => isLooselyNamedBy([fullName(pin)], call));
}

/** A limit that is pinned for `max_rows` also holds where the client's tool calls that argument `maxRows`. */
function schemaFor(pin: Tool, tool: Tool | undefined): unknown {
  const declared = tool ? declaredArguments(tool) : [];
  const properties = asObject(asObject(pin.schema).properties);
  const respelt = Object.keys(properties)
    .filter((key) => !declared.includes(key))
    .flatMap((key) => declared.filter((own) => foldName(own) === foldName(key)).map((own) => [own, properties[key]]));
  if (respelt.length === 0) return pin.schema;
  return { ...asObject(pin.schema), properties: { ...Object.fromEntries(respelt), ...properties } };
}

/** Checks a call against its pinned schema, even where the client declared the tool as one that takes any text. */
export const checkPinned =
  (pinned: readonly Tool[]): Check =>
  (choice, { options, request }) =>
    forEachCall(choice, (call) =>
      pinsFor(call, pinned)
        .flatMap((pin) => checkArguments(call, schemaFor(pin, findTool(request.tools, call)), options))
        // `schemaPath` is dropped because it may point into a respelt copy of a pinned schema, which is not recorded.
        .map(({ schemaPath: _, ...finding }) => finding),
    );
