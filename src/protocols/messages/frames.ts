import type { Frame } from '../../core/frame.ts';
import type { Reply } from '../../core/reply.ts';
import { asArray, type Fields } from '../../util/json/value.ts';
import type { Part, PartsWire } from '../common/parts.ts';
import { newFrame } from '../common/reading.ts';
import type { EventData } from '../common/typed-event-reader.ts';

/** Clients take text and thinking only from deltas, so those blocks begin empty. */
function startAndDeltas({ fields, text }: Part): [Fields, ...Fields[]] {
  if (fields.type === 'text') {
    const citations = asArray(fields.citations).map((citation) => ({ type: 'citations_delta', citation }));
    return [{ type: 'text', text: '' }, ...citations, { type: 'text_delta', text }];
  }
  if (fields.type !== 'thinking') return [fields];
  return [
    { ...fields, thinking: '', signature: '' },
    { type: 'thinking_delta', thinking: text },
    { type: 'signature_delta', signature: fields.signature ?? '' },
  ];
}

export const toFrames = ({ wire }: Reply<PartsWire>): Frame<EventData>[] =>
  wire.parts.flatMap((part, position): Frame<EventData>[] => {
    if (part.call) return [newFrame('call', undefined)];
    const [block, ...deltas] = startAndDeltas(part);
    return [
      { type: 'content_block_start', content_block: block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', delta })),
      { type: 'content_block_stop' },
    ].map((event) => newFrame(part.kind, { event, part: position }));
  });
