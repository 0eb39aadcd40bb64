// Suspicions about a string that a server's parser has damaged. Files may hold the same text on purpose, so only the
// edges of a value count, and only markup that the rest of the value does not explain.
import type { Finding } from '../../core/fault.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Call } from '../../core/reply.ts';
import type { ModelRequest } from '../../core/request.ts';
import type { Json } from '../../util/json/json.ts';
import { readJson } from '../literals/read.ts';
import { describePath, memberPath } from '../schema/violation.ts';
import { aboutCall, type Check, forEachCall } from './context.ts';

/** A search of the JSON text rules out nearly every call, so that valid arguments are not parsed a second time. */
const SIGNS =
  /(?:parameter|invoke|function|arg_value|calls?|escape|[|｜]|\\u[fF]{2}5[cC])(?:>|\\u003[eE])|parameter(?: name)?=|\\u0000/;
/** Each of the signs has one of these, which are far quicker to look for. */
const PARTS_OF_SIGNS = ['>', '=', '\\u00'];
const mayBeCorrupt = (text: string) => PARTS_OF_SIGNS.some((part) => text.includes(part)) && SIGNS.test(text);

const ELEMENT = String.raw`(?:[\w|｜]{1,16}[:|｜] ?)?(?:parameter|invoke|function|arg_value|(?:tool|function)_calls?)`;
const TOKEN = String.raw`<\|"\|>|<escape>|<tool_call\|>|<[|｜][\w▁]{0,24}(?:tool|call)[\w▁]{0,24}[|｜]>`;
const ENDS_IN_MARKUP = new RegExp(String.raw`(?:</(${ELEMENT})>|${TOKEN})(?=[\s}]*$)`);
const BEGINS_WITH_MARKUP = /^(?:<\|"\|>|<escape>|<arg_value>)/;
/** The server missed the end of one parameter, and took the next for a part of it. */
const NEXT_PARAMETER = /<\/[\w:]{1,64}>\s{0,8}<parameter(?: name="|=)[\w-]{1,64}"?>/;
const SPECIAL_TOKEN = /<[|｜](?!"\|>)/;
const EDGE_LENGTH = 120;

/** A model that means `\u00f6` may write `\u0000f6`. Binary data has other control characters, or NULs in other places. */
const BROKEN_LETTER = /\0[a-f][\da-f]/i;
const OTHER_CONTROL = /\0(?![a-f][\da-f])|[^\0\t\n\r -\uffff]/i;

function strayEnding(value: string): string | undefined {
  const tail = value.slice(-EDGE_LENGTH);
  const found = ENDS_IN_MARKUP.exec(tail);
  if (!found) return undefined;
  const [markup, element] = found;
  const rest = value.slice(0, value.length - tail.length + found.index);
  // After a space it is a word of a sentence, or an indented line of an XML file.
  if (/[ \t]/.test(rest.slice(-1))) return undefined;
  const isExplained = element
    ? rest.includes(`<${element}`)
    : SPECIAL_TOKEN.test(rest.replace(/(?:<[^<>]{1,64}>){1,4}$/, '')) || rest.includes(markup, 1);
  return isExplained ? undefined : markup;
}

function strayBeginning(value: string): string | undefined {
  const markup = BEGINS_WITH_MARKUP.exec(value)?.[0];
  if (!markup || value.charAt(markup.length) === ' ') return undefined;
  return value.includes(markup.replace('<', '</')) ? undefined : markup;
}

function swallowedParameter(value: string): string | undefined {
  const found = NEXT_PARAMETER.exec(value);
  return found && value.indexOf('<parameter') > found.index && !/<(?:invoke|function)/.test(value)
    ? '<parameter'
    : undefined;
}

function* stringsIn(json: Json, path: string): Generator<[path: string, value: string]> {
  for (const { key, value } of json.members()) {
    if (value.kind === 'string') yield [memberPath(path, key), value.parse() as string];
    else if (value.kind === 'object' || value.kind === 'array') yield* stringsIn(value, memberPath(path, key));
  }
}

function whatIsWrong(value: string, request: ModelRequest): string | undefined {
  if (BROKEN_LETTER.test(value) && !OTHER_CONTROL.test(value))
    return 'has a NUL character and two hex digits where a letter belongs; write the letter itself';
  const markup = strayEnding(value) ?? strayBeginning(value) ?? swallowedParameter(value);
  if (!markup || request.turn().userText.includes(markup)) return undefined;
  // The markup is not quoted, because a model's parser would take it for the real thing.
  return 'holds a stray piece of tool-call markup; send the value without it, unless it is meant';
}

function checkCall(call: Call, request: ModelRequest): Finding[] {
  const json = call.kind === 'function' && mayBeCorrupt(call.arguments) ? readJson(call.arguments) : undefined;
  if (json?.kind !== 'object') return [];
  const findings: Finding[] = [];
  for (const [path, value] of stringsIn(json, '')) {
    const wrong = whatIsWrong(value, request);
    if (!wrong) continue;
    findings.push({ ...aboutCall(call, 'corrupt_argument', `${describePath(path)} ${wrong}`), path, suspected: true });
    if (findings.length === LIMITS.faults) break;
  }
  return findings;
}

export const checkCorruptArguments: Check = (choice, { request }) =>
  forEachCall(choice, (call) => checkCall(call, request));
