import { CONTROL_TOKEN } from '../control-tokens.ts';
import { resolveTool } from '../resolve-tool.ts';
import type { NameStep } from '../step.ts';

/** What stands between the tokens of Harmony's header, which runs on into the name. */
const HEADER_WORD = /^(?:assistant|commentary|analysis|final|json|code|)$/;

function withoutControlTokens(name: string): string {
  const pieces = name.split(CONTROL_TOKEN).map((piece) => piece.trim().replace(/^(?:\w+ )?to=/, ''));
  // A tool may be named like one of those words, and then it comes first.
  const others = pieces.filter((piece) => !HEADER_WORD.test(piece));
  return others.length > 1 ? name : (others[0] ?? pieces[0] ?? name);
}

/** `functions.Book-Room<|channel|>commentary`, or no name and the id `functions.book_room:0`. */
export const toolName: NameStep = {
  name: 'tool_name',
  apply(call, { tools }) {
    const written = withoutControlTokens(call.name || call.id);
    // A namespace that the call gives is kept: another's tool of that name is another tool.
    const candidates = call.namespace ? tools.filter(({ namespace }) => namespace === call.namespace) : tools;
    const tool = resolveTool(candidates, written);
    return tool && [{ ...call, name: tool.name, ...(tool.namespace && { namespace: tool.namespace }) }];
  },
};
