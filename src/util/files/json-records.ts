import { parseExact } from '../json/exact.ts';
import { Json, type Member } from '../json/json.ts';
import { JsonError } from '../json/json-error.ts';
import { pointerKeys } from '../json/pointer.ts';
import { scanValue, skipSpace } from '../json/scan.ts';
import { errorOnLine, type FileRecord } from './record.ts';

const NEWLINE = 0x0a;

/**
 * Returns a function that gives an offset's line number. Line breaks are indexed on first use, as most files need none.
 */
function lineFinder(bytes: Buffer): (offset: number) => number {
  let breaks: number[] | undefined;
  return (offset) => {
    if (!breaks) {
      breaks = [];
      for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) breaks.push(at);
    }
    let low = 0;
    for (let high = breaks.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((breaks[middle] as number) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}

const membersByKey = new WeakMap<Json, Map<string, Member>>();

/** The offset of the member at `pointer` or, if that is missing, of its nearest ancestor. */
function offsetOf(root: Json, pointer: string): number {
  let found: Pick<Member, 'start' | 'value'> = { start: root.start, value: root };
  for (const key of pointerKeys(pointer)) {
    const members = membersByKey.get(found.value) ?? new Map(found.value.members().map((each) => [each.key, each]));
    membersByKey.set(found.value, members);
    const member = members.get(key);
    if (!member) break;
    found = member;
  }
  return found.start;
}

/** The offset at which the value at `start` ends, or the error that makes it invalid. */
function endOfValue(bytes: Buffer, start: number): number | JsonError {
  try {
    return scanValue(bytes, start).end;
  } catch (error) {
    if (error instanceof JsonError) return error;
    throw error;
  }
}

/** Reads JSON values that follow one another: a JSON file, JSON Lines, or the output of jq. */
export function readJsonRecords(file: string, text: string): FileRecord[] {
  const bytes = Buffer.from(text.trimEnd());
  const lineAt = lineFinder(bytes);

  function broken(start: number, error: JsonError): Error {
    // In JSON Lines, a truncated line makes the scan fail on the next line. If that one begins with the same character,
    // the first line is scanned alone, so that the error names the line that is really broken.
    const lineEnd = bytes.indexOf(NEWLINE, start);
    const isCutLine = lineEnd > start + 1 && bytes[start] === bytes[skipSpace(bytes, lineEnd)];
    const ofLine = isCutLine ? endOfValue(bytes.subarray(0, lineEnd), start) : error;
    const { offset, message } = ofLine instanceof JsonError ? ofLine : error;
    const column = bytes.toString('utf8', bytes.subarray(0, offset).lastIndexOf(NEWLINE) + 1, offset).length + 1;
    return errorOnLine(file, lineAt(offset), `not valid JSON at column ${column}: ${message}`);
  }

  function record(start: number, end: number): FileRecord {
    let spans: Json | undefined;
    const json = () => (spans ??= Json.read(bytes.subarray(start, end)));
    const value = parseExact(bytes.toString('utf8', start, end));
    return { file, value, json, lineOf: (pointer) => lineAt(start + (pointer ? offsetOf(json(), pointer) : 0)) };
  }

  const records: FileRecord[] = [];
  for (let start = skipSpace(bytes, 0); start < bytes.length; ) {
    const end = endOfValue(bytes, start);
    if (end instanceof JsonError) throw broken(start, end);
    records.push(record(start, end));
    start = skipSpace(bytes, end);
  }
  return records;
}
