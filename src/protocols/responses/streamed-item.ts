import type { Call } from '../../core/reply.ts';
import { asString } from '../../util/json/value.ts';
import type { Deviations } from '../common/deviations.ts';
import type { Part } from '../common/parts.ts';
import { contentText, textOf } from '../common/reading.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { argumentsEvent, argumentsKey, readOther } from './item.ts';
import { ItemBuilder } from './item-builder.ts';
import type { ResponsesEvent } from './wire-types.ts';

export const isSameCall = (a?: Call, b?: Call): boolean =>
  a?.kind === b?.kind && a?.id === b?.id && a?.name === b?.name && a?.namespace === b?.namespace;

export const isSameItem = (a: Part, b: Part): boolean => a.fields.id === b.fields.id && isSameCall(a.call, b.call);

/**
 * Assembles one item of a stream. Different clients read a call from different events, so unless all of those events
 * agree, the stream is written anew.
 */
export class StreamedItem {
  readonly position: number;
  readonly added: Part;
  done?: Part;
  readonly #deviations: Deviations;
  readonly #builder: ItemBuilder;
  /** A call's arguments, joined from its deltas. */
  #streamedArguments: string;
  /** The event that closed the arguments, which repeats them. */
  #argumentsDone?: Unchecked<ResponsesEvent>;

  constructor(position: number, added: Part, deviations: Deviations) {
    this.position = position;
    this.added = added;
    this.#deviations = deviations;
    this.#builder = new ItemBuilder(added.fields);
    this.#streamedArguments = added.call?.arguments ?? '';
  }

  /** Returns what the event adds to the text or the arguments. */
  applyEvent(event: Unchecked<ResponsesEvent>): string {
    const { call, fields } = this.added;
    if (!call) return this.#builder.apply(event);
    const delta = event.type === argumentsEvent(fields, 'delta') ? asString(event.delta) : undefined;
    const closes = event.type === argumentsEvent(fields, 'done');
    const isExpected =
      call.kind === 'builtin' || ((delta !== undefined || closes) && !this.#argumentsDone && !this.done);
    if (!isExpected || (event.name && event.name !== call.name))
      this.#deviations.note('a call gets an event that is out of place, or that names another tool');
    if (closes) this.#argumentsDone = event;
    this.#streamedArguments += delta ?? '';
    return textOf(event.delta);
  }

  /** Closes the item, and returns any of its text that no earlier event brought. */
  finish(done: Part): string {
    if (this.done) this.#deviations.note('an item is closed twice');
    const textSoFar = this.done?.text ?? contentText(this.#builder.fields.content);
    this.done = done;
    return done.kind === 'text' ? done.text.slice(textSoFar.length) : '';
  }

  part(): Part {
    const { added, done } = this;
    const part = done ?? (added.call ? added : readOther(this.#builder.fields));
    if (!done || !isSameCall(part.call, added.call))
      this.#deviations.note('an item is never closed, or closes as another call');
    if (!part.call || part.call.kind === 'builtin') return part;

    const { call, fields } = part;
    const doneArguments = this.#argumentsDone?.[argumentsKey(fields)];
    const text = (done && call.arguments) || asString(doneArguments) || this.#streamedArguments;
    const agree =
      added.call?.arguments === '' &&
      [this.#streamedArguments, call.arguments, doneArguments ?? text].every((version) => version === text);
    // The AI SDK fails on a call whose item lacks an id or a status.
    const hasRequiredFields = asString(fields.id) && (call.kind !== 'function' || fields.status === 'completed');
    if (!agree || !hasRequiredFields)
      this.#deviations.note('the events of a call disagree, or its item lacks an id or status');
    return { ...part, call: { ...call, arguments: text } };
  }
}
