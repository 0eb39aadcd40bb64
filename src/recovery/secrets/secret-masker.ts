import type { Attempt, RecordedCall, RecordedFinding } from '../../core/events.ts';
import { FAULTS } from '../../core/fault.ts';
import type { Tool } from '../../core/tool.ts';
import type { JudgedCandidate } from '../strategy.ts';
import { findKeyShapes } from './key-shapes.ts';
import { KnownValues } from './known-values.ts';
import { findNamedValues } from './named-values.ts';
import { type IsSecret, secretNamesIn } from './secret-names.ts';
import { maskSpans, type Span } from './span.ts';

/** Feedback lists a fault as `- get_token: ...`, where the tool's name is not the name of what follows. */
const LISTED_TOOL = /(^- [\w.-]+: )/m;

interface Search {
  isSecret: IsSecret;
  found: Map<string, Span[]>;
}

/** Masks the secrets in the records of one request. The model and the client get the originals. */
export class SecretMasker {
  readonly #known = new KnownValues();
  readonly #schemasByTool = new Map<string, Set<unknown>>();
  #lastDeclared?: readonly Tool[];
  readonly #pinnedTools: readonly Tool[];
  /** The same texts stand in several records and events, so each is searched once for as long as the schemas stay. */
  readonly #searchesByTool = new Map<string | undefined, Search>();

  constructor(tools: readonly Tool[], pinnedTools: readonly Tool[] = []) {
    this.#pinnedTools = pinnedTools;
    this.#declare(tools);
  }

  #declare(tools: readonly Tool[]): void {
    if (tools === this.#lastDeclared) return;
    this.#lastDeclared = tools;
    for (const { name, schema } of tools) {
      const schemas = this.#schemasByTool.get(name) ?? new Set();
      if (schemas.has(schema)) continue;
      this.#schemasByTool.set(name, schemas.add(schema));
      this.#searchesByTool.clear();
    }
  }

  /** Notes the secrets in a reply, so that they are also masked where they stand without their names. */
  learn({ reply, validation }: JudgedCandidate, hasLeak: boolean): void {
    this.#declare(validation.request.tools);
    const learn = (text = '', tool?: string) => {
      for (const { start, end } of this.#find(text, tool)) this.#known.add(text.slice(start, end));
    };
    for (const { calls, text, reasoning, parserError } of reply.choices) {
      for (const call of calls) {
        learn(call.arguments, call.name);
        learn(call.name);
      }
      for (const each of hasLeak ? [text, reasoning] : [parserError]) learn(each);
    }
  }

  maskAttempt(attempt: Attempt): Attempt {
    const { calls, faults, suspicions, ignored, text, repair, feedback } = attempt;
    return {
      ...attempt,
      calls: calls.map((call) => this.#maskCall(call)),
      faults: faults.map((finding) => this.maskFinding(finding)),
      suspicions: suspicions?.map((finding) => this.maskFinding(finding)),
      ignored: ignored?.map((finding) => this.maskFinding(finding)),
      text: text && this.#mask(text),
      repair: repair && { ...repair, calls: repair.calls.map((call) => this.#maskCall(call)) },
      feedback: this.#known.isFull ? undefined : feedback?.map((each) => this.maskMessage(each)),
    };
  }

  maskFinding(finding: RecordedFinding): RecordedFinding {
    const { code, tool, path, message } = finding;
    return {
      ...finding,
      tool: tool && this.#maskName(tool),
      path: path && maskSpans(path, [...findKeyShapes(path)]),
      // The message could quote a secret that there was no room to remember.
      message: this.#known.isFull ? FAULTS[code] : this.maskMessage(message),
    };
  }

  maskMessage(message: string): string {
    const mask = (part: string) => this.#mask(part, undefined, [...this.#known.findShortIn(part)]);
    return message
      .split(LISTED_TOOL)
      .map((part, index) => (index % 2 === 0 ? mask(part) : maskSpans(part, [...findKeyShapes(part)])))
      .join('');
  }

  #maskCall(call: RecordedCall): RecordedCall {
    const { name, arguments: text } = call;
    return { ...call, name: this.#maskName(name), arguments: text && this.#mask(text, name) };
  }

  /** A model may write its arguments into the name. */
  #maskName(name: string): string {
    return this.#schemasByTool.has(name) ? name : this.#mask(name);
  }

  #mask(text: string, tool?: string, more: Span[] = []): string {
    return maskSpans(text, [...this.#find(text, tool), ...this.#known.findIn(text), ...more]);
  }

  #find(text: string, tool: string | undefined): Span[] {
    const { isSecret, found } = this.#searchFor(tool);
    const spans = found.get(text) ?? [...findNamedValues(text, isSecret), ...findKeyShapes(text)];
    found.set(text, spans);
    return spans;
  }

  /** A text that belongs to no declared tool may have been meant for any of them. */
  #searchFor(tool: string | undefined): Search {
    const known = this.#searchesByTool.get(tool);
    if (known) return known;
    const own = tool === undefined ? undefined : this.#schemasByTool.get(tool);
    if (tool !== undefined && !own) return this.#searchFor(undefined);
    const declared = own ?? [...this.#schemasByTool.values()].flatMap((schemas) => [...schemas]);
    const isSecret = secretNamesIn([...declared, ...this.#pinnedTools.map(({ schema }) => schema)]);
    const search: Search = { isSecret, found: new Map() };
    this.#searchesByTool.set(tool, search);
    return search;
  }
}
