import type { Call } from '../../core/reply.ts';
import type { Tool } from '../../core/tool.ts';
import { checkArguments } from '../checks/arguments.ts';
import { type Check, forEachCall } from '../checks/context.ts';

/** A pin with no namespace holds for the name in any, unless that namespace has its own. */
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
        // The schema that is recorded beside a fault is the request's, to which this path does not lead.
        .map(({ schemaPath: _, ...finding }) => finding),
    );
