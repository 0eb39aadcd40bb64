/**
 * Records whether a reply deviates from its protocol. The reader works out what the server meant, and that is what
 * gets checked. A client might read the same bytes differently, so such a reply is written anew and not forwarded.
 */
export class Deviations {
  /** What was first found to be wrong. It is undefined as long as the reply conforms. */
  first?: string;

  note(whatIsWrong: string): void {
    this.first ??= whatIsWrong;
  }
}

/** The deviations of a stream, whose events may go to the client before the reply is complete. */
export class StreamDeviations extends Deviations {
  /** Whether the event that is being read must itself be written anew. The reader resets this for each event. */
  isInCurrentEvent = false;

  /** Notes a deviation in an event that could otherwise be forwarded at once. */
  noteInEvent(whatIsWrong: string): void {
    this.isInCurrentEvent = true;
    this.note(whatIsWrong);
  }
}
