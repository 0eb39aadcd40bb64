import { writeJson } from '../util/json/json.ts';
import type { Fields } from '../util/json/value.ts';

export const COMMENT = ': keep-alive\n\n';

export const dataEvent = (data: Fields): string => `data: ${writeJson(data)}\n\n`;

export const namedEvent = (data: Fields): string => `event: ${data.type}\n${dataEvent(data)}`;
