import type { ErrorFields } from '../../core/api-error.ts';
import type { Frame } from '../../core/frame.ts';
import type { Call, Reply } from '../../core/reply.ts';
import { asObject } from '../../util/json/value.ts';
import type { PartsWire } from '../common/parts.ts';
import type { EventData } from '../common/typed-event-reader.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { StreamWriter, Withheld } from '../protocol.ts';
import { KEEP_ALIVE_COMMENT, namedEvent } from '../sse/write-event.ts';
import { callEvents } from './item-events.ts';
import { endedResponse, isStored, responseFields } from './reply.ts';
import type { ResponsesRequest } from './request.ts';
import { SentOutput, SYNTHETIC_POSITION } from './sent-output.ts';
import type { ResponseObject, ResponsesEvent } from './wire-types.ts';

/**
 * Writes a Responses stream, with one response id, items numbered without gaps, and a final output that matches them.
 */
export class ResponsesWriter implements StreamWriter<PartsWire, EventData> {
  verbatim = true;
  readonly #request: ResponsesRequest;
  /** The response as it was announced, whose id the whole stream keeps. */
  #created?: Unchecked<ResponseObject>;
  #sequence = 0;
  readonly #output = new SentOutput();

  constructor(request: ResponsesRequest) {
    this.#request = request;
  }

  startRewriting(): void {
    this.verbatim = false;
  }

  frame({ kind, raw, data }: Frame<EventData>): Buffer | string {
    if (!data) return raw;
    const { event, part } = data;
    if (!this.verbatim) {
      if (kind === 'opening') return this.#begin(asObject(event.response));
      if (part !== undefined) return this.#begin({}) + this.#events(this.#output.place(part, [event]));
      return event.response || !this.#created ? '' : this.#event(event);
    }
    if (kind === 'opening') this.#created = asObject(event.response);
    if (part !== undefined) this.#output.track(part, event);
    this.#sequence = (typeof event.sequence_number === 'number' ? event.sequence_number : this.#sequence) + 1;
    return raw;
  }

  open({ wire }: Reply<PartsWire>): string {
    return this.#begin(wire.envelope);
  }

  text(_choice: number, text: string): string {
    return this.#events(this.#output.endText(text));
  }

  call(_choice: number, call: Call): string {
    return this.#events(this.#output.place(SYNTHETIC_POSITION, callEvents(call)));
  }

  closeRejectedAttempt(): string {
    if (this.#created) this.startRewriting();
    return this.#events(this.#output.closeAll());
  }

  end(reply: Reply<PartsWire>): string {
    const closing = this.closeRejectedAttempt();
    const response = { ...endedResponse(reply, this.#output.items, this.#request.model), id: this.#created?.id };
    return (
      closing +
      this.#event({ type: reply.choices[0]?.finish === 'cut' ? 'response.incomplete' : 'response.completed', response })
    );
  }

  /**
   * Codex ignores comments, so it needs a real event to keep waiting. That event gives out the response's id, so a
   * comment is sent instead while a retry could still change the id of a stored response.
   */
  keepAlive(opening: Frame<EventData> | undefined, { firstFrame, isRetrying }: Withheld<EventData>): string {
    const announced = asObject(opening?.data?.event.response);
    const isUpstreamSilent = !firstFrame && !isRetrying;
    if (!this.#created && (isUpstreamSilent || isStored(this.#request, announced))) return KEEP_ALIVE_COMMENT;
    this.startRewriting();
    return (
      this.#begin(announced) + this.#event({ type: 'response.in_progress', response: this.#snapshot('in_progress') })
    );
  }

  /**
   * Sends the error in two events. Only a nested `error` object makes every SDK throw, and only the code
   * `invalid_prompt` in `response.failed` stops Codex from sending the request again.
   */
  error(error: ErrorFields, opening: Frame<EventData> | undefined): string {
    const { message, param = null, type = 'server_error' } = error;
    const code = error.code ?? type;
    const begun = this.#begin(asObject(opening?.data?.event.response));
    const failure = { code: type === 'invalid_tool_call' ? 'invalid_prompt' : code, message };
    return (
      begun +
      this.#event({ type: 'error', code, message, param, error: { ...error, type, code, param } }) +
      this.#event({ type: 'response.failed', response: { ...this.#snapshot('failed'), error: failure } })
    );
  }

  #begin(envelope: Unchecked<ResponseObject>): string {
    if (this.#created) return '';
    this.#created = responseFields(envelope, this.#request.model);
    return this.#event({ type: 'response.created', response: this.#snapshot('in_progress') });
  }

  /** Clients replace their copy of the response with this one, so it must include the output so far. */
  #snapshot(status: ResponseObject['status']): Unchecked<ResponseObject> {
    return { ...this.#created, status, incomplete_details: null, output: this.#output.items, usage: null };
  }

  #events(events: Unchecked<ResponsesEvent>[]): string {
    return events.map((event) => this.#event(event)).join('');
  }

  #event(event: Unchecked<ResponsesEvent>): string {
    return namedEvent({ ...event, sequence_number: this.#sequence++ });
  }
}
