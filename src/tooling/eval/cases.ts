import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { placeTools } from '../../core/tool-definition.ts';
import { chat } from '../../protocols/chat/chat.ts';
import { nameOf, readRecords } from '../../util/files/read.ts';
import { errorAt, type FileRecord } from '../../util/files/record.ts';
import { InputError } from '../../util/input-error.ts';
import { Json } from '../../util/json/json.ts';
import type { Fields } from '../../util/json/value.ts';
import { compileSchema } from '../../validation/schema/compile.ts';
import { list, show } from '../../validation/schema/describe.ts';
import { forbiddenValue } from './expectable.ts';
import { inAnyOrder, type Matcher, readPattern } from './pattern.ts';

export interface Case {
  id: string;
  /** The fields of its Chat Completions request, but for the model. */
  request: Fields;
  /** The user's last message, and the expected calls as they are written. */
  question: string;
  expected: string;
  wantsCall: boolean;
  /** Takes a reply's calls as a list of `{ tool, arguments }`. */
  accepts: Matcher;
  /** The body of a response that stands in for the model's first. */
  first?: string;
}

export const GOLD_CASES = fileURLToPath(new URL('../../../cases', import.meta.url));

const FORMAT = compileSchema(createRequire(import.meta.url)('../../../schemas/cases.schema.json'), {
  formats: 'off',
  unknownArguments: 'schema',
});

const textOf = (json: Json | undefined) => (json?.kind === 'string' ? (json.parse() as string) : json?.text);

export const fieldsOf = (json: Json | undefined): Fields =>
  Object.fromEntries(json?.members().map(({ key, value }) => [key, value]) ?? []);

interface CaseTool {
  name: string;
  schema: unknown;
  /** In the shape of Chat Completions. */
  definition: unknown;
}

function readTools(record: FileRecord, pointer: string): CaseTool[] {
  return (record.json().at(pointer)?.items() ?? []).map((entry, index) => {
    const [placed] = placeTools(entry.parse());
    if (placed?.tool.kind !== 'function' || placed.tool.namespace)
      throw errorAt(record, `${pointer}/${index}`, 'a tool must be a function with a name');
    const { tool, fields, schemaKey } = placed;
    const { name } = tool;
    const parameters = schemaKey && entry.at(`${placed.pointer}/${schemaKey}`);
    const { description, strict } = fields;
    return {
      name,
      schema: tool.schema,
      definition: { type: 'function', function: { name, description, parameters, strict } },
    };
  });
}

function readExpected(record: FileRecord, pointer: string, tools: CaseTool[]): Matcher[] {
  const names = tools.map(({ name }) => name);
  const refuse = (at: string, cause: string): never => {
    throw errorAt(record, at, cause);
  };
  const read = (call: Json, at: string) => {
    const name = textOf(call.get('tool')) ?? '';
    if (!names.includes(name)) refuse(`${at}/tool`, `${show(name)} is not among the case's tools: ${list(names)}`);
    const matches = readPattern(call, at, refuse);
    const given = call.get('arguments');
    const forbidden = given && forbiddenValue(given, tools[names.indexOf(name)]?.schema);
    if (forbidden)
      refuse(`${at}/arguments${forbidden.path}`, `the schema of ${name} forbids this: ${forbidden.message}`);
    return matches;
  };
  const expected = record.json().at(pointer) as Json;
  if (expected.kind === 'object') return [read(expected, pointer)];
  return expected.items().map((call, index) => read(call, `${pointer}/${index}`));
}

function seededResponse(first: Json): string {
  const calls = (first.get('calls')?.items() ?? []).map((call, index) => ({
    id: `seed${String(index).padStart(5, '0')}`,
    type: 'function',
    function: { name: textOf(call.get('tool')), arguments: textOf(call.get('arguments')) },
  }));
  const hasCalls = calls.length > 0;
  const message = {
    role: 'assistant',
    content: textOf(first.get('text')) ?? '',
    tool_calls: hasCalls ? calls : undefined,
  };
  return JSON.stringify({ choices: [{ index: 0, message, finish_reason: hasCalls ? 'tool_calls' : 'stop' }] });
}

/** `pointer` is the case's place in its record. What a suite shares is at the top. */
function readCase(record: FileRecord, pointer: string): Case {
  const top = record.json();
  const own = top.at(pointer) as Json;
  const tools = readTools(record, own.get('tools') ? `${pointer}/tools` : '/tools');
  if (tools.length === 0) throw errorAt(record, pointer, 'the case has no tools');
  const expected = readExpected(record, `${pointer}/expect`, tools);
  const said = own.get('messages');
  const first = own.get('first');
  const messages = said?.kind === 'string' ? [{ role: 'user', content: said }] : said;
  return {
    id: textOf(own.get('id')) ?? `${record.file}:${record.lineOf(pointer)}${pointer}`,
    request: {
      ...fieldsOf(top.get('request')),
      ...fieldsOf(own.get('request')),
      messages,
      tools: tools.map(({ definition }) => definition),
    },
    question: chat.readRequest(Json.of({ messages })).turn().userText,
    expected: expected.length > 0 ? (own.get('expect') as Json).text : 'no call',
    wantsCall: expected.length > 0,
    accepts: inAnyOrder(expected),
    first: first && seededResponse(first),
  };
}

/** A record is one case, a list of them, or a suite. */
function pointersIn(top: Json): string[] {
  const at = top.kind === 'array' ? '' : '/cases';
  return (
    top
      .at(at)
      ?.items()
      .map((_, index) => `${at}/${index}`) ?? ['']
  );
}

/** The cases of files, folders or standard input. Throws an InputError that names the line of a mistake. */
export async function readCases(paths: string[]): Promise<Case[]> {
  const cases = new Map<string, Case>();
  for (const path of paths) {
    for (const record of await readRecords(path)) {
      const [mistake] = FORMAT.validate(record.value, Number.POSITIVE_INFINITY);
      if (mistake) throw errorAt(record, mistake.path, mistake.message);
      for (const pointer of pointersIn(record.json())) {
        const read = readCase(record, pointer);
        if (cases.has(read.id)) throw errorAt(record, `${pointer}/id`, `another case has the id ${show(read.id)}`);
        cases.set(read.id, read);
      }
    }
  }
  if (cases.size === 0) throw new InputError(`there is no case in ${paths.map(nameOf).join(', ')}`);
  return [...cases.values()];
}
