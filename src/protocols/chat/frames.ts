import type { Frame } from '../../core/frame.ts';
import type { Reply } from '../../core/reply.ts';
import { newFrame } from '../common/reading.ts';
import type { ChatWire } from './reply.ts';
import type { ChatData } from './streamed-choice.ts';

export function toFrames({ wire: { envelope: chunk, choices } }: Reply<ChatWire>): Frame<ChatData>[] {
  return choices.flatMap(({ fields: entry, message }, choice) => {
    const { role: _role, tool_calls: _calls, function_call: _call, content, ...rest } = message;
    const frames = [newFrame<ChatData>('reasoning', { chunk, entry, delta: rest })];
    if (content) frames.push(newFrame('text', { chunk, entry, delta: { content } }));
    return frames.map((frame) => ({ ...frame, choice }));
  });
}
