import { writeJson } from '../../util/json/json.ts';
import type { Fields } from '../../util/json/value.ts';

export const KEEP_ALIVE_COMMENT = ': keep-alive\n\n';

export const dataEvent = (data: Fields): string => `data: ${writeJson(data)}\n\n`;

/** Writes an event that is named after the `type` of its data. */
export const namedEvent = (data: Fields): string => `event: ${data.type}\n${dataEvent(data)}`;
