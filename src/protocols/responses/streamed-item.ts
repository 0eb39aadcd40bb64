import type { Call } from '../../core/reply.ts';
import { asString, type Fields } from '../../util/json/value.ts';
import type { Changes } from '../calls.ts';
import type { Part } from '../parts.ts';
import { contentText, textOf } from '../wire.ts';
import { GrowingItem } from './growing-item.ts';
import { argumentsEvent, argumentsKey, readOther } from './item.ts';

export const isSameCall = (a?: Call, b?: Call): boolean =>
  a?.kind === b?.kind && a?.id === b?.id && a?.name === b?.name && a?.namespace === b?.namespace;

export const isSameItem = (a: Part, b: Part): boolean => a.fields.id === b.fields.id && isSameCall(a.call, b.call);

/** One item of a stream. Each client reads a call from other events, so unless they all agree it counts as changed. */
export class StreamedItem {
  readonly position: number;
  readonly added: Part;
  done?: Part;
  readonly #changes: Changes;
  readonly #growing: GrowingItem;
  /** A call's arguments as its deltas add up, and the event that closed them. */
  #deltas: string;
  #closing?: Fields;

  constructor(position: number, added: Part, changes: Changes) {
    this.position = position;
    this.added = added;
    this.#changes = changes;
    this.#growing = new GrowingItem(added.fields);
    this.#deltas = added.call?.arguments ?? '';
  }

  /** Returns what the event adds to the text or the arguments. */
  grow(event: Fields): string {
    const { call, fields } = this.added;
    if (!call) return this.#growing.apply(event);
    const delta = event.type === argumentsEvent(fields, 'delta') ? asString(event.delta) : undefined;
    const closes = event.type === argumentsEvent(fields, 'done');
    const isExpected = call.kind === 'builtin' || ((delta !== undefined || closes) && !this.#closing && !this.done);
    if (!isExpected || (event.name && event.name !== call.name)) this.#changes.changed = true;
    if (closes) this.#closing = event;
    this.#deltas += delta ?? '';
    return textOf(event.delta);
  }

  /** Returns the text that no event has brought so far. */
  finish(done: Part): string {
    if (this.done) this.#changes.changed = true;
    const sofar = this.done?.text ?? contentText(this.#growing.fields.content);
    this.done = done;
    return done.kind === 'text' ? done.text.slice(sofar.length) : '';
  }

  part(): Part {
    const { added, done } = this;
    const part = done ?? (added.call ? added : readOther(this.#growing.fields));
    if (!done || !isSameCall(part.call, added.call)) this.#changes.changed = true;
    if (!part.call || part.call.kind === 'builtin') return part;

    const { call, fields } = part;
    const said = this.#closing?.[argumentsKey(fields)];
    const text = (done && call.arguments) || asString(said) || this.#deltas;
    const agree =
      added.call?.arguments === '' && [this.#deltas, call.arguments, said ?? text].every((view) => view === text);
    // The AI SDK takes no call that lacks these.
    const isWhole = asString(fields.id) && (call.kind !== 'function' || fields.status === 'completed');
    if (!agree || !isWhole) this.#changes.changed = true;
    return { ...part, call: { ...call, arguments: text } };
  }
}
