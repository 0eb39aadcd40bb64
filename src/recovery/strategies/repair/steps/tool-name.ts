import { CONTROL_TOKEN } from '../control-tokens.ts';
import { resolveTool } from '../resolve-tool.ts';
import type { NameStep } from '../step.ts';

/** The words between the tokens of a Harmony header, which a server may leave attached to the name. */
const HEADER_WORD = /^(?:assistant|commentary|analysis|final|json|code|)$/;

function withoutControlTokens(name: string): string {
  const pieces = name.split(CONTROL_TOKEN).map((piece) => piece.trim().replace(/^(?:\w+ )?to=/, ''));
  // If only header words remain, the tool is itself named like one, and its name is the first piece.
  const others = pieces.filter((piece) => !HEADER_WORD.test(piece));
  return others.length > 1 ? name : (others[0] ?? pieces[0] ?? name);
}

/**
 * Cleans up a name such as `functions.Book-Room<|channel|>commentary`. A call with no name is resolved by its id, such
 * as `functions.book_room:0`.
 */
export const toolName: NameStep = {
  name: 'tool_name',
  apply(call, { tools }) {
    const written = withoutControlTokens(call.name || call.id);
    // If the call gives a namespace, only that one is searched, since the same name in another is a different tool.
    const candidates = call.namespace ? tools.filter(({ namespace }) => namespace === call.namespace) : tools;
    const tool = resolveTool(candidates, written);
    return tool && [{ ...call, name: tool.name, ...(tool.namespace && { namespace: tool.namespace }) }];
  },
};
