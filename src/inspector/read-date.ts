// This is apart from the other filters because the page uses it too, to read a date in the browser's time zone.

const DATE = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?$/;
const DAY_NAME = /^(today|yesterday)(?:[T ](\d\d?):(\d\d))?$/i;

/** Reads a date, `today` or `yesterday`, with or without a time of day. Without an offset it is local time. */
export function readDate(text: string, now = Date.now()): number | undefined {
  const [, day, hours = 0, minutes = 0] = DAY_NAME.exec(text) ?? [];
  if (day) {
    if (Number(hours) > 23 || Number(minutes) > 59) return undefined;
    const date = new Date(now);
    if (/^y/i.test(day)) date.setDate(date.getDate() - 1);
    return date.setHours(Number(hours), Number(minutes), 0, 0);
  }
  const time = DATE.test(text) ? Date.parse(text.length > 10 ? text : `${text}T00:00`) : Number.NaN;
  return Number.isNaN(time) ? undefined : time;
}

/** Local time, in a form that sorts and that `readDate` accepts. */
export const localTime = (time: number): string => new Date(time).toLocaleString('sv');
