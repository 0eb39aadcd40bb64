// Lays out a call's arguments, or a piece of a schema, as lines with the places of interest marked.
// It works on the text that the model wrote, so repeated keys and big integers show as they came.

import { Json, type Member } from '../util/json/json.ts';
import { JsonError } from '../util/json/json-error.ts';
import { pointerKeys } from '../util/json/pointer.ts';
import { clip } from '../util/text/clip.ts';

export interface Mark {
  path: string;
  /**
   * `bad` marks a fault, `suspect` a suspicion, and `rule` what the schema asks. After a retry or repair, `fixed` marks
   * a value that had a fault, and `changed` one that had none.
   */
  tone: 'bad' | 'suspect' | 'rule' | 'fixed' | 'changed';
  note: string;
}

/** The line's text is `before`, `value` and `after`, joined. `tone` and `note` apply to `value`. */
export interface ListingLine {
  before: string;
  value: string;
  after: string;
  tone?: Mark['tone'];
  note?: string;
  /** Set if `value` is a placeholder, such as "(missing)", and not text that the model wrote. */
  absent?: true;
}

/** `keys` is the part of the mark's path that lies below the value being laid out. */
type Target = Mark & { keys: string[] };

/** Beyond these limits, values that hold no mark are left out. */
const SHOWN = { members: 30, characters: 600, inline: 44, depth: 12, lines: 300 };

const plain = (value: string, before = '', after = ''): ListingLine => ({ before, value, after });

/** Cuts the middle out of a long text, because a mistake is often at its end. */
const shorten = (text: string, length = SHOWN.characters): string =>
  text.length > length ? clip(text, length / 2 + 1) + text.slice(1 - length / 2).replace(/^[\udc00-\udfff]/, '') : text;

const markOf = (marks: Mark[]): Pick<ListingLine, 'tone' | 'note'> =>
  marks[0] ? { tone: marks[0].tone, note: [...new Set(marks.map(({ note }) => note))].join(', ') } : {};

/** A value's text on one line, with a space after each comma and colon. */
const oneLine = (json: Json): string =>
  json.text.replace(/("(?:[^"\\]|\\.)*")|\s*([,:])\s*|\s+/g, (_, string = '', sign) => (sign ? `${sign} ` : string));

const keyOf = (parent: Json, key: string): string =>
  parent.kind === 'object' ? `${shorten(JSON.stringify(key), 100)}: ` : '';

class Layout {
  readonly lines: ListingLine[] = [];
  readonly #depth: number;

  constructor(depth: number) {
    this.#depth = depth;
  }

  value(json: Json, targets: Target[], depth: number, key = '', after = ''): void {
    const indent = '  '.repeat(depth);
    const isTooDeep = depth >= SHOWN.depth;
    const inner = isTooDeep ? [] : targets.filter(({ keys }) => keys.length > 0);
    const mark = markOf(targets.filter((target) => !inner.includes(target)));
    const add = (value: string, end: string) => this.lines.push({ ...plain(value, indent + key, end), ...mark });
    if (json.kind !== 'object' && json.kind !== 'array') return void add(shorten(json.text), after);

    const [open, close] = json.kind === 'object' ? '{}' : '[]';
    if (inner.length === 0) {
      const inline = json.end - json.start <= 4 * SHOWN.inline ? oneLine(json) : undefined;
      if (inline && inline.length <= (depth === 0 ? 2 : SHOWN.inline)) return void add(inline, after);
      if (isTooDeep || (depth >= this.#depth && !mark.tone)) return void add(`${open}…${close}`, after);
    }
    add(`${open}`, '');
    this.#members(json, inner, depth + 1);
    this.lines.push(plain(`${close}`, indent, after));
  }

  #members(parent: Json, targets: Target[], depth: number): void {
    const indent = '  '.repeat(depth);
    const members = parent.members();
    const inside = ({ key }: Pick<Member, 'key'>) =>
      targets.filter(({ keys }) => keys[0] === key).map((target) => ({ ...target, keys: target.keys.slice(1) }));

    let skipped = 0;
    const tellSkipped = () => {
      if (skipped > 0) this.lines.push({ ...plain(`… ${skipped} more`, indent), absent: true });
      skipped = 0;
    };
    for (const [index, member] of members.entries()) {
      const own = inside(member);
      const room = own.length > 0 ? 2 * SHOWN.lines : index < SHOWN.members ? SHOWN.lines : 0;
      if (this.lines.length >= room) skipped++;
      else {
        tellSkipped();
        this.value(member.value, own, depth, keyOf(parent, member.key), index < members.length - 1 ? ',' : '');
      }
    }
    tellSkipped();

    for (const key of new Set(targets.map(({ keys }) => keys[0] ?? ''))) {
      const marks = inside({ key }).filter(({ tone }) => tone === 'bad' || tone === 'changed');
      if (!marks[0] || parent.get(key)) continue;
      const word = marks[0].tone === 'bad' ? '(missing)' : '(removed)';
      this.lines.push({ ...plain(word, indent + keyOf(parent, key)), ...markOf(marks), absent: true });
    }
  }
}

/** Lays out a JSON value. From `depth` on, objects and arrays that hold no mark are collapsed. */
export function listJson(json: Json, marks: Mark[], depth = SHOWN.depth): ListingLine[] {
  const layout = new Layout(depth);
  layout.value(
    json,
    marks.map((mark) => ({ ...mark, keys: pointerKeys(mark.path) })),
    0,
  );
  return layout.lines;
}

/** If the middle of a long text would be cut out with the only mentions of `wanted`, its start is cut instead. */
export function listText(text: string, wanted?: string | null): ListingLine[] {
  let shown = shorten(text, 4 * SHOWN.characters);
  if (wanted && !shown.includes(wanted) && text.includes(wanted))
    shown = shorten(`…${text.slice(text.indexOf(wanted) - SHOWN.characters / 2)}`, 4 * SHOWN.characters);
  return shown.split('\n').map((line) => plain(line));
}

/** Lays out malformed JSON, with a mark at the syntax error. */
function listBroken(text: string, { offset, message }: JsonError): ListingLine[] {
  const at = Buffer.from(text).toString('utf8', 0, offset).length;
  const [culprit = ''] = /^(?:\w{1,40}|.)/su.exec(text.slice(at, at + 40)) ?? [];
  const head = (at > SHOWN.characters ? `…${text.slice(at - SHOWN.characters, at)}` : text.slice(0, at)).split('\n');
  const [after, ...tail] = shorten(text.slice(at + culprit.length)).split('\n');
  const marked: ListingLine = { ...plain(culprit || '(ends here)', head.pop(), after), tone: 'bad', note: message };
  return [
    ...head.map((line) => plain(line)),
    culprit ? marked : { ...marked, absent: true },
    ...tail.map((line) => plain(line)),
  ];
}

/** `isBroken` says that the arguments were refused for their syntax. Without it, text that is not JSON gets no mark. */
export function listArguments(text: string, marks: Mark[], isBroken: boolean): ListingLine[] {
  try {
    return listJson(Json.read(text.trim() === '' ? '{}' : text), marks);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    return isBroken ? listBroken(text, error) : listText(text);
  }
}
