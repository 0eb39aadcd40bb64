import type { Call } from '../../core/reply.ts';
import { asString } from '../../util/json/value.ts';
import type { StreamDeviations } from '../common/deviations.ts';
import { NO_REASON } from '../common/finish.ts';
import type { Part } from '../common/parts.ts';
import { contentText, textOf } from '../common/reading.ts';
import { StreamedArguments } from '../common/streamed-arguments.ts';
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
  readonly #deviations: StreamDeviations;
  readonly #builder: ItemBuilder;
  /** A call's arguments, joined from its deltas. */
  readonly #streamedArguments: StreamedArguments;
  /** The event that closed the arguments, which repeats them. */
  #argumentsDone?: Unchecked<ResponsesEvent>;

  constructor(position: number, added: Part, deviations: StreamDeviations) {
    this.position = position;
    this.added = added;
    this.#deviations = deviations;
    this.#builder = new ItemBuilder(added.fields);
    this.#streamedArguments = new StreamedArguments(added.call?.kind === 'function', deviations);
    this.#streamedArguments.add(added.call?.arguments ?? '');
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
    return delta === undefined ? textOf(event.delta) : this.#streamedArguments.add(delta);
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
    const part = done ?? (added.call || added.kind === 'other' ? added : readOther(this.#builder.fields));
    if (!done || !isSameCall(part.call, added.call))
      this.#deviations.note('an item is never closed, or closes as another call');
    if (!part.call || part.call.kind === 'builtin') return part;

    const { call, fields } = part;
    const doneArguments = this.#argumentsDone?.[argumentsKey(fields)];
    const streamed = this.#streamedArguments.text();
    const text = (done && call.arguments) || asString(doneArguments) || streamed;
    const agree =
      added.call?.arguments === '' &&
      [streamed, call.arguments, doneArguments ?? text].every((version) => version === text);
    // The AI SDK fails on a call whose item lacks an id or a status.
    const hasRequiredFields = asString(fields.id) && (call.kind !== 'function' || fields.status === 'completed');
    if (!agree || !hasRequiredFields)
      this.#deviations.note('the events of a call disagree, or its item lacks an id or status');
    // A call with no arguments takes none only if the stream says that the call is over.
    if (!done && !this.#argumentsDone && text === '')
      return { ...part, call: { ...call, opaque: { ...call.opaque, status: 'incomplete' }, cutBy: NO_REASON } };
    return { ...part, call: { ...call, arguments: text } };
  }
}
