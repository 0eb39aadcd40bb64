/**
 * A coding agent that checks the calls to its own tools, answers a bad or unknown call with an error that the model
 * reads, and goes on. `npm run test:agents` must show that with the real program before an agent is listed.
 */
export interface Agent {
  /** Its name in labels and in the log. */
  name: string;
  /** How its `user-agent` header begins. */
  userAgent: string;
  /** The header that has the same value in all requests of one conversation. */
  conversationHeader?: string;
  /**
   * Matches the full names of the tools that it checks itself, and no tool of an MCP server or a plugin. An invalid
   * call to a tool that this misses is disabled, so a pattern that has fallen behind is still safe.
   */
  ownTools: RegExp;
  /** Matches the result that it gives in place of running a call that it found invalid. */
  refusal: RegExp;
  /** How its message begins when it asks for a summary and leaves its tools on offer. */
  summaryRequest?: string;
  /** What our error must be like, so that the agent does not send the request again. */
  error?: {
    status?: number;
    /** It searches an error for words such as "timeout" or "500", so nothing from a call or a schema may be quoted. */
    quotesNothing?: true;
    /** One of those words is "exhausted", so the message cannot name `onExhausted`. */
    omitsSetting?: true;
  };
}
