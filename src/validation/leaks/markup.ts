import type { Tool } from '../../core/tool.ts';
import type { Cursor } from './cursor.ts';
import type { Dialect, Rest, WrittenCall } from './dialect.ts';
import { deepseek } from './families/deepseek.ts';
import { dsml } from './families/dsml.ts';
import { gemma } from './families/gemma.ts';
import { glm } from './families/glm.ts';
import { harmony } from './families/harmony.ts';
import { hermes, hermesMistagged, hermesUnopened } from './families/hermes.ts';
import { kimi, kimiTags } from './families/kimi.ts';
import { llama } from './families/llama.ts';
import { minimax, minimaxM3 } from './families/minimax.ts';
import { mistral } from './families/mistral.ts';
import { qwen } from './families/qwen.ts';
import { readDeclaredName } from './names.ts';
import { readPlainCalls } from './readers/plain.ts';
import { Tokens } from './tokens.ts';

/** Dialects that share a marker are tried in this order. */
const DIALECTS: readonly Dialect[] = [
  hermes,
  hermesUnopened,
  hermesMistagged,
  qwen,
  llama,
  mistral,
  deepseek,
  dsml,
  kimi,
  kimiTags,
  glm,
  harmony,
  gemma,
  minimax,
  minimaxM3,
];

const all = (kind: 'markers' | 'lineMarkers' | 'wrappers' | 'closers') =>
  DIALECTS.flatMap((dialect) => dialect[kind] ?? []);

const WRAPPERS = all('wrappers');
/** What markup can begin with, inside a line and at its start. */
export const INLINE_STARTS = new Tokens([...WRAPPERS, ...all('markers')]);
export const LINE_STARTS = new Tokens([...WRAPPERS, ...all('markers'), ...all('lineMarkers')]);
/** What may follow a call. Brackets are included because models often write one too many. */
const CLOSERS = new Tokens([...all('closers'), '```', '~~~', '}', ']', ')']);

/** The start of a call, and the way to read the rest. */
interface Opening {
  /** The dialect's name. Absent if the call has no markup. */
  dialect?: string;
  rest: Rest;
}

function openAny(cursor: Cursor, tools: readonly Tool[], marker: string): Opening | undefined {
  for (const dialect of DIALECTS) {
    const fits = marker ? dialect.markers.includes(marker) || dialect.lineMarkers?.includes(marker) : dialect.nameFirst;
    const rest = fits && cursor.attempt(() => dialect.open(cursor, tools, marker));
    if (rest) return { dialect: dialect.name, rest };
  }
  return undefined;
}

/**
 * Recognises the start of a call's markup. Models mix dialects, so any dialect's wrapper may come before any marker.
 */
export function openMarkup(cursor: Cursor, tools: readonly Tool[]): Opening | undefined {
  for (let token = LINE_STARTS.seenAt(cursor); token; token = LINE_STARTS.seenAt(cursor.skipSpace())) {
    cursor.eat(token);
    const opening = openAny(cursor, tools, token);
    if (opening || !WRAPPERS.includes(token)) return opening;
  }
  return undefined;
}

/** Skips white space and closing tokens, and returns whether the text ends there. */
export function onlyClosersFollow(cursor: Cursor): boolean {
  for (;;) {
    const closer = CLOSERS.seenAt(cursor.skipSpace());
    // MiniMax's marker begins with a closing bracket, so a longer opening token wins over a closer.
    if (!closer || closer.length < (LINE_STARTS.seenAt(cursor)?.length ?? 0)) return cursor.atEnd();
    cursor.eat(closer);
  }
}

/** Recognises a message that consists only of calls to declared tools, or a call whose first marker was stripped. */
export function openMessage(cursor: Cursor, tools: readonly Tool[]): Opening | undefined {
  const calls = cursor.attempt(() => {
    const found = readPlainCalls(cursor, tools);
    return found && onlyClosersFollow(cursor) && found;
  });
  if (calls) return { rest: () => calls };
  return cursor.skipSpace().peek(() => readDeclaredName(cursor, tools)) ? openAny(cursor, tools, '') : undefined;
}

/**
 * Reads all the calls from `first` on. Returns undefined unless every call is complete and no other text follows them.
 */
export function readToEnd(cursor: Cursor, tools: readonly Tool[], first?: Opening): WrittenCall[] | undefined {
  const lists: WrittenCall[][] = [];
  for (let opening = first; opening; opening = openMarkup(cursor, tools)) {
    const calls = opening.rest();
    if (!calls || cursor.hasUnclosed) return undefined;
    lists.push(calls);
    if (onlyClosersFollow(cursor)) return lists.flat();
  }
  return undefined;
}
