import type { Call } from '../../core/reply.ts';
import type { Tool } from '../../core/tool.ts';
import { checkArguments } from '../checks/arguments.ts';
import { type Check, forEachCall } from '../checks/context.ts';

/** A pinned tool without a namespace applies to that name in every namespace that has no pinned tool of its own. */
function pinsFor({ name, namespace }: Call, pinned: readonly Tool[]): Tool[] {
  const named = pinned.filter((pin) => pin.name === name && pin.schema !== undefined);
  const exact = named.filter((pin) => pin.namespace === namespace);
  return exact.length > 0 ? exact : named.filter((pin) => pin.namespace === undefined);
}

/** Checks a call against its pinned schema, even where the client declared the tool as one that takes any text. */
export const checkPinned =
  (pinned: readonly Tool[]): Check =>
  (choice, { options }) =>
    forEachCall(choice, (call) =>
      pinsFor(call, pinned)
        .flatMap(({ schema }) => checkArguments(call, schema, options))
        // `schemaPath` is dropped because it points into the pinned schema, while the request's schema is the one
        // recorded.
        .map(({ schemaPath: _, ...finding }) => finding),
    );
