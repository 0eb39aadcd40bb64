import type { Frame } from '../../core/frame.ts';
import type { Reply } from '../../core/reply.ts';
import { asArray, asObject } from '../../util/json/value.ts';
import type { PartsWire } from '../common/parts.ts';
import { newFrame } from '../common/reading.ts';
import type { EventData } from '../common/typed-event-reader.ts';
import { blankMessage, ITEM_ADDED, ITEM_DONE, partEvents } from './item-events.ts';

export const toFrames = ({ wire }: Reply<PartsWire>): Frame<EventData>[] =>
  wire.parts.flatMap(({ kind, fields: item }, part): Frame<EventData>[] => {
    if (kind === 'call') return [newFrame('call', undefined)];
    const isMessage = kind === 'text';
    return [
      { type: ITEM_ADDED, item: isMessage ? blankMessage(item) : item },
      ...(isMessage ? asArray(item.content).map(asObject).flatMap(partEvents) : []),
      { type: ITEM_DONE, item },
    ].map((event) => newFrame(kind, { event, part }));
  });
