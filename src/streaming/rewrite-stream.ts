import type { Frame } from '../core/frame.ts';
import type { Reply } from '../core/reply.ts';
import type { StreamWriter } from '../protocols/protocol.ts';

/**
 * Writes the rest of a stream anew: the buffered frames that are still right, each call whole at the place of its first
 * frame, and one ending. `texts` maps a choice to the text that replaces its buffered text frames.
 */
export function* rewriteStream(
  writer: StreamWriter,
  frames: Frame[],
  reply: Reply,
  texts: Map<number, string>,
): Generator<Buffer | string> {
  const unwritten = new Map(texts);
  const callsWritten = reply.choices.map(() => 0);

  function* writeCalls(choice: number, count: number) {
    const text = unwritten.get(choice);
    if (text !== undefined) yield writer.text(choice, text);
    unwritten.delete(choice);
    const from = callsWritten[choice] ?? 0;
    for (const call of reply.choices[choice]?.calls.slice(from, from + count) ?? [])
      yield writer.call(choice, call, reply);
    callsWritten[choice] = from + count;
  }

  writer.startRewriting();
  yield writer.open(reply);
  for (const frame of frames) {
    const { kind, choice } = frame;
    if (kind === 'call') yield* writeCalls(choice, 1);
    else if (kind !== 'opening' && !(kind === 'text' && texts.has(choice))) yield writer.frame(frame);
  }
  for (const [choice, { calls }] of reply.choices.entries()) yield* writeCalls(choice, calls.length);
  yield writer.end(reply);
}
