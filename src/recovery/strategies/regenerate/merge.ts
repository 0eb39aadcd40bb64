// Joins a regenerated call's arguments with the valid ones of the failed call, and checks each value that is new.
import { type Json, writeJson } from '../../../util/json/json.ts';
import { childPointer, pointerKeys } from '../../../util/json/pointer.ts';
import { canonical } from '../../../validation/canonical.ts';
import { branchFor, type SimpleSchema } from '../../../validation/schema/simplify.ts';
import type { FailedArguments } from './failed-arguments.ts';
import { type Evidence, isFreeText } from './support/evidence.ts';
import { wordsOf } from './support/words.ts';

export interface Sources {
  /** The conversation, with what the model wrote in the failed call. */
  all: Evidence;
  /** The user's last message. */
  user: Evidence;
}

export interface Merged {
  /** The arguments as JSON. Absent if a value that the call needs has no support. */
  text?: string;
  /** The new values by their JSON Pointers, for comparing two samples. Free text always differs, and is not listed. */
  newValues: Map<string, string>;
  /** The pointers of those that have no support, and of those that only spell out the schema's default. */
  unsupported: Set<string>;
  defaults: Set<string>;
  /** At least one value was found in the conversation, as opposed to being a default or the model's own text. */
  quotesConversation: boolean;
  /** The new sample puts something else from the conversation in place of a valid value, so it is another call. */
  isAnotherCall: boolean;
}

const UNSUPPORTED = Symbol('unsupported');

const textOf = (value: Json) => (value.kind === 'string' ? (value.parse() as string) : value.text);
const isContainer = ({ kind }: Json) => kind === 'object' || kind === 'array';
const keyAt = (path: string) => pointerKeys(path).at(-1) ?? '';

/** Whether `evidence` gives the value. A switch is given by naming what it is about. */
function isMentioned(value: Json, path: string, evidence: Evidence, isListed = false): boolean {
  if (value.kind === 'number') return evidence.hasNumber(value.text);
  if (value.kind === 'boolean') return evidence.hasTopic(keyAt(path));
  if (value.kind !== 'string') return false;
  const text = textOf(value);
  return isFreeText(text) ? evidence.hasMostWords(text) : evidence.hasText(text, isListed);
}

/** `"order_id": "order"` is a placeholder, although the user may well have said "order". */
function repeatsKey(value: Json, path: string): boolean {
  const [words, keyWords] = [wordsOf(textOf(value).slice(0, 100)), wordsOf(keyAt(path))];
  return (
    value.kind === 'string' && words.length > 0 && words.every((word) => /\D/.test(word) && keyWords.includes(word))
  );
}

class Merger {
  readonly result: Merged = {
    newValues: new Map(),
    unsupported: new Set(),
    defaults: new Set(),
    quotesConversation: false,
    isAnotherCall: false,
  };
  readonly #failed: FailedArguments;
  readonly #evidence: Evidence;
  /** The text arguments so far. A model that lacks a value often fills in a copy of another. */
  readonly #texts = new Set<string>();

  constructor(failed: FailedArguments, evidence: Evidence) {
    this.#failed = failed;
    this.#evidence = evidence;
    for (const { key, value } of failed.json?.members() ?? [])
      if (value.kind === 'string' && failed.isValid(childPointer('', key))) this.#texts.add(value.text);
  }

  /** The value for `path`: UNSUPPORTED, undefined to leave it out, or something for `writeJson`. */
  merge(
    old: Json | undefined,
    fresh: Json | undefined,
    schema: SimpleSchema | undefined,
    path: string,
    isRequired: boolean,
  ): unknown {
    if (old && this.#failed.isValid(path)) {
      if (fresh && this.#isRival(old, fresh, path)) this.result.isAnotherCall = true;
      return old;
    }
    const partlyValid = this.#failed.isFaulty(path) ? undefined : old;
    const kind = (fresh ?? partlyValid)?.kind;
    const own = kind && branchFor(schema, kind);
    const kept = partlyValid?.kind === kind ? partlyValid : undefined;
    if (kind === 'object') return this.#object(kept, fresh, own, path);
    if (kind === 'array') return this.#array(kept?.items() ?? [], fresh?.items(), own, path);
    // If the model had set an optional argument, falling back to its default would silently lose what it meant.
    const defaultValue = isRequired || !old ? schema?.constraints.default : undefined;
    if (!fresh || this.#isSupported(fresh, own, defaultValue, path, isRequired)) return fresh;
    this.result.unsupported.add(path);
    return UNSUPPORTED;
  }

  #object(old: Json | undefined, fresh: Json | undefined, schema: SimpleSchema | undefined, path: string): unknown {
    const [before, after] = [old, fresh].map((json) => new Map(json?.members().map(({ key, value }) => [key, value])));
    const members: [string, unknown][] = [];
    let isSupported = true;
    for (const key of new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])])) {
      const isRequired = schema?.required?.includes(key) ?? false;
      const property = schema?.properties?.get(key) ?? schema?.otherProperties;
      const value = this.merge(before?.get(key), after?.get(key), property, childPointer(path, key), isRequired);
      // An optional argument that nobody asked for is simply left out.
      if (value === UNSUPPORTED) isSupported &&= !isRequired && !before?.has(key);
      else if (value !== undefined) members.push([key, value]);
    }
    const wasEmptied = path !== '' && members.length === 0 && after?.size !== 0;
    return isSupported && !wasEmptied ? Object.fromEntries(members) : UNSUPPORTED;
  }

  #array(old: Json[], fresh: Json[] | undefined, schema: SimpleSchema | undefined, path: string): unknown {
    // In a list of another length there is no telling which item is which, and valid ones could be lost.
    if (!fresh || (old.length > 0 && old.length !== fresh.length)) return UNSUPPORTED;
    this.result.newValues.set(path, `${fresh.length} items`);
    const items = fresh.map((item, index) =>
      this.merge(old[index], item, schema?.items, childPointer(path, index), true),
    );
    const supported = items.filter((item) => item !== UNSUPPORTED);
    // Given a list of options to pick from, a model tends to go on past those that were asked for.
    const isSelection = schema?.items?.enum !== undefined && old.length === 0 && supported.length > 0;
    return supported.length === items.length || isSelection ? supported : UNSUPPORTED;
  }

  #isSupported(
    value: Json,
    schema: SimpleSchema | undefined,
    defaultValue: unknown,
    path: string,
    isRequired: boolean,
  ): boolean {
    const isOwnText = value.kind === 'string' && !schema?.enum && isFreeText(textOf(value));
    if (!isOwnText) this.result.newValues.set(path, canonical(value.text).toLowerCase());
    const isDefault = defaultValue !== undefined && canonical(writeJson(defaultValue)) === canonical(value.text);
    if (isDefault) this.result.defaults.add(path);
    else if (!schema?.enum && (repeatsKey(value, path) || this.#isCopy(value, path))) return false;

    if (isMentioned(value, path, this.#evidence, schema?.enum !== undefined)) {
      this.result.quotesConversation ||= value.kind !== 'boolean';
      return true;
    }
    // A required switch or null has no wording to look for.
    const hasNoWording = isRequired && (value.kind === 'boolean' || value.kind === 'null');
    // The user spoke of this optional setting, in other words than the enum's. The model was not forced to set it.
    const isParaphrase = !isRequired && schema?.enum !== undefined && this.#evidence.hasMostWords(keyAt(path));
    return isOwnText || isDefault || hasNoWording || isParaphrase || schema?.enum?.length === 1;
  }

  /** Only top-level arguments count, since the items of a list may well have a value in common. */
  #isCopy(value: Json, path: string): boolean {
    if (value.kind !== 'string' || path.lastIndexOf('/') > 0) return false;
    const isKnown = this.#texts.has(value.text);
    this.#texts.add(value.text);
    return isKnown;
  }

  #isRival(old: Json, fresh: Json, path: string): boolean {
    if (isContainer(fresh) || fresh.kind === 'boolean' || isFreeText(textOf(fresh))) return false;
    return (
      canonical(old.text).toLowerCase() !== canonical(fresh.text).toLowerCase() &&
      isMentioned(fresh, path, this.#evidence)
    );
  }
}

/**
 * Whether an undeclared argument that was dropped held something that the user asked for, such as `dry_run: true`.
 * The call would then do something else than was meant, so the model must be told that the tool has no such argument.
 */
function losesRequest(failed: FailedArguments, merged: string, user: Evidence): boolean {
  return failed.undeclared.some((path) => {
    const value = failed.json?.at(path);
    if (!value || isContainer(value) || isFreeText(textOf(value))) return false;
    const hasMoved = value.kind !== 'boolean' && merged.toLowerCase().includes(textOf(value).toLowerCase());
    return !hasMoved && isMentioned(value, path, user);
  });
}

export function mergeArguments(failed: FailedArguments, fresh: Json, schema: SimpleSchema, sources: Sources): Merged {
  const merger = new Merger(failed, sources.all);
  const merged = merger.merge(failed.json, fresh, schema, '', true);
  const text = merged === UNSUPPORTED ? undefined : writeJson(merged);
  return { ...merger.result, text: text && !losesRequest(failed, text, sources.user) ? text : undefined };
}

/** Two samples agree unless they give different values for an argument, or only one gives it a value that matters. */
export function agree(first: Merged, second: Merged): boolean {
  const isContradicted = (one: Merged, other: Merged) =>
    [...one.newValues].some(([path, value]) =>
      other.newValues.has(path)
        ? other.newValues.get(path) !== value
        : !one.unsupported.has(path) && !one.defaults.has(path),
    );
  return !isContradicted(first, second) && !isContradicted(second, first);
}
