// A call's header is all that comes before its arguments: tags, labels and the tool's name, in any order.
import type { Tool } from '../../../core/tool.ts';
import type { Cursor } from '../../literals/cursor.ts';
import { hasArgument, mayBeFirstWord, readName, toolNamed } from '../names.ts';
import { isQuotingElement } from '../quoting.ts';
import type { Parameter } from '../written-call.ts';
import { ARGUMENT_KEYS, NAME_KEYS } from './envelope.ts';
import { isCallTag, readTag, type Tag } from './tag.ts';

/** The words that may stand between the tags, the name and the arguments. */
const LABEL =
  /^(?:(?:action|tools?|call(?:s|ed|ing)?|functions?|functools|invok(?:e|ing)|assistant|analysis|commentary|to|declaration|default_api|use|name|input|arguments|args|parameters|params|with|json|code)_?){1,3}$/i;
/** What is left of Harmony's, Gemma's and Phi's markup when a server strips the tokens. */
const STRIPPED_MARKUP = /(?:to=|^=|^call:|default_api:|^functools)$/;
/** The words of a Harmony header end up attached to the name when its tokens are stripped. */
const GLUED_WORDS = /(?:analysis|commentary)?(?:json)?$/;
/** A fence in any other language holds a program, in which a tool's name is just a function's. */
const CALL_LANGUAGES = /^(?:|json\w*|xml|html|ya?ml|py(?:thon)?|(?:plain)?te?xt|tool\w*|function\w*)$/i;
/** The word after such a tag is not the tool's name. */
const HOLDS_OTHER_WORD = /(?:^|_)id$|^server|^type$/i;
export const REASONING_TAG = /^(?:mm:)?think$/i;

/** `known` markup is a model family's own. `other` is any other tag or label. */
export type Markup = 'known' | 'other' | 'none';

export class Header {
  name = '';
  /** The declared tool that `name` means, if any. */
  tool?: Tool;
  markup: Markup = 'none';
  /** The tag that gave the name, if one did. */
  namingTag?: Tag;
  /** The header begins in a code fence. */
  isFenced = false;
  /** The number of brackets that were opened, as in `[print(`. */
  brackets = 0;
  /** A tag has closed the call, so it has no further arguments. */
  isClosed = false;
  /** Where the name ends in the cursor's text. */
  nameEnd = -1;
  readonly #cursor: Cursor;
  readonly #tools: readonly Tool[];
  /** The labels and punctuation so far. */
  #labels = '';
  #hasToken = false;

  constructor(cursor: Cursor, tools: readonly Tool[], markup: Markup) {
    this.#cursor = cursor;
    this.#tools = tools;
    this.markup = markup;
  }

  /** Labels alone, without a colon or a bracket, are the first words of a sentence. */
  get isProse(): boolean {
    return this.markup === 'none' && /\w/.test(this.#labels);
  }

  get isStrippedMarkup(): boolean {
    return STRIPPED_MARKUP.test(this.#labels);
  }

  /** The arguments that are attributes of the naming tag, as in `<name key="1"/>`. */
  get attributes(): Parameter[] {
    const isOwnTag = toolNamed(this.#tools, this.namingTag?.name ?? '') !== undefined;
    return [...(this.namingTag?.attributes ?? [])]
      .filter(
        ([key, text]) => isOwnTag || ARGUMENT_KEYS.includes(key) || (text !== this.name && hasArgument(this.tool, key)),
      )
      .map(([key, text]) => ({ key, text, form: 'untyped' }));
  }

  /** Reads one more part. Returns false if what comes next cannot belong to a header. */
  readPart(): boolean {
    const tag = readTag(this.#cursor);
    if (tag) return this.#addTag(tag);
    return this.#readFence() ?? (this.#readPunctuation() || this.#readWord());
  }

  #setName(name: string): void {
    this.name = name;
    this.tool = toolNamed(this.#tools, name);
    this.nameEnd = this.#cursor.at;
  }

  #addTag(tag: Tag): boolean {
    const { name, kind, attributes, isToken } = tag;
    if (REASONING_TAG.test(name) || isQuotingElement(name)) return false;
    if (kind === 'closing') {
      this.isClosed = this.name !== '' && (isCallTag(tag) || name === this.namingTag?.name);
      // An XML tag that closes the text before the call is not a part of the call.
      if (this.markup === 'none' && !this.name && !isToken) return false;
    } else if (isCallTag(tag)) this.markup = 'known';
    if (this.markup === 'none') this.markup = 'other';
    this.#hasToken ||= isToken;
    if (kind === 'closing') return true;

    const given = ['', ...NAME_KEYS].map((key) => attributes.get(key)).find(Boolean);
    const ownName = name.slice(name.lastIndexOf(':') + 1);
    const toolName = !isToken && toolNamed(this.#tools, ownName) ? ownName : given;
    if (toolName && !this.name) {
      this.#setName(toolName);
      this.namingTag = tag;
      this.isClosed = kind === 'empty';
      return this.tool !== undefined || this.markup === 'known';
    }
    if (HOLDS_OTHER_WORD.test(name)) readName(this.#cursor);
    return true;
  }

  #readFence(): boolean | undefined {
    const cursor = this.#cursor;
    if (!cursor.eat('```', '~~~')) return undefined;
    cursor.take(/[`~]{0,20}/y);
    const language = cursor.take(/\w{0,20}/y);
    // A fence such as Gemini's `tool_code` is markup, and no quotation.
    if (language.startsWith('tool_') && this.markup === 'none') this.markup = 'other';
    else this.isFenced ||= this.markup !== 'known' && !this.name;
    return CALL_LANGUAGES.test(language);
  }

  #readPunctuation(): boolean {
    const cursor = this.#cursor;
    // Gemini wraps its call in `print(...)`.
    const printsCall = () => cursor.eat('print(') && cursor.peek(() => readName(cursor) && cursor.sees('('));
    if (!this.name && (cursor.eat('[') || cursor.attempt(printsCall))) {
      this.brackets++;
      return true;
    }
    if (cursor.eat('**', '✿')) return true;
    const hasBegun = this.name || this.#labels || this.markup !== 'none' || cursor.sees('=functions.');
    const mark = hasBegun && cursor.eat(':', '=', ',', '"', "'", '`', ']');
    if (!mark) return false;
    if (mark === ']') this.brackets--;
    // Kimi numbers its calls after the name.
    if (mark === ':' && this.name) cursor.take(/\d{0,9}/y);
    if (!this.name) this.#labels += mark;
    if (!this.name && this.markup === 'none' && ':='.includes(mark)) this.markup = 'other';
    return true;
  }

  #readWord(): boolean {
    const cursor = this.#cursor;
    if (this.markup === 'none' && !this.name && !this.#labels && !mayBeFirstWord(cursor, this.#tools)) return false;
    const written = readName(cursor);
    const word = this.isStrippedMarkup && !toolNamed(this.#tools, written) ? written.replace(GLUED_WORDS, '') : written;
    if (!this.name && toolNamed(this.#tools, word)) {
      if (this.isStrippedMarkup) this.markup = 'known';
      if (this.isProse && this.brackets > 0) this.markup = 'other';
      this.#setName(word);
      return !this.isProse;
    }
    if (LABEL.test(written)) {
      if (!this.name) this.#labels += written;
      return true;
    }
    // Known markup may name an invented tool. Harmony's `final` channel holds the answer.
    if (this.name || this.markup !== 'known' || !/\w$/.test(word) || word === 'final') return false;
    this.#setName(word);
    const isSetOff = () => cursor.sees('{', '(', ':') || readTag(cursor.skipSpace());
    return (this.#hasToken && this.#labels !== '') || Boolean(cursor.peek(isSetOff));
  }
}
