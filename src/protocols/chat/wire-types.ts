// The objects of Chat Completions, with the fields that callsieve reads or writes. Other fields pass through untouched.
// What a client or server sent is read as `Unchecked<...>`, because it may have any shape at all.

export type RequestBody = {
  model: string;
  messages: Message[];
  stream?: boolean;
  n?: number;
  tools?: object[];
  tool_choice?: string | object;
  parallel_tool_calls?: boolean;
  /** The older form of `tools`. */
  functions?: object[];
  /** The older form of `tool_choice`. */
  function_call?: string | { name: string };
  max_completion_tokens?: number;
  max_tokens?: number;
  response_format?: ResponseFormat;
  /** With these two, vLLM and SGLang go on with the last message and begin no new one. */
  continue_final_message?: boolean;
  add_generation_prompt?: boolean;
};

export type ResponseFormat = { type: 'text' | 'json_object' | 'json_schema' };

export type Message =
  | { role: 'system' | 'developer' | 'user'; content: string | object[] }
  | AssistantMessage
  | { role: 'tool'; tool_call_id: string; content: string | object[] }
  | { role: 'function'; name: string; content: string };

export type AssistantMessage = {
  role: 'assistant';
  content: string | object[] | null;
  tool_calls?: ToolCall[];
  /** The older form of a call, which has no id. */
  function_call?: FunctionCall;
  // The protocol has no field for reasoning. These are the ones that servers and gateways have added.
  reasoning_content?: string;
  reasoning?: string;
  reasoning_details?: ReasoningDetail[];
  thinking_blocks?: object[];
  /** Gemini keeps its signatures here. */
  extra_content?: object;
  refusal?: string | null;
  audio?: object;
  images?: object[];
  annotations?: object[];
  /** The tools that Groq ran. */
  executed_tools?: { type: string }[];
};

/** When Mistral runs a tool of its own, the reply holds the tool's result too. */
export type ServerMessage = AssistantMessage | { role: 'tool'; tool_call_id: string; content: string | object[] };

export type ReasoningDetail = { type: string; index?: number; format?: string; signature?: string };

export type FunctionCall = { name: string; arguments: string };

export type CustomCall = { name: string; input: string };

export type ToolCall = {
  /** Only the pieces of a streamed call have an index. */
  index?: number;
  id: string;
} & ({ type: 'function'; function: FunctionCall } | { type: 'custom'; custom: CustomCall });

/** A whole reply, or one chunk of a streamed reply. */
export type Completion = {
  id: string;
  object: 'chat.completion' | 'chat.completion.chunk';
  created: number;
  model: string;
  choices: CompletionChoice[];
  usage?: object;
  /** A server that fails after it has answered 200 sends this in place of the other fields. */
  error?: object;
  /** Groq says here why a stream failed. */
  x_groq?: { error?: string | object };
};

export type CompletionChoice = {
  index: number;
  /** A whole reply has a `message`, and a chunk has a `delta`. */
  message?: AssistantMessage;
  delta?: Partial<AssistantMessage>;
  messages?: ServerMessage[];
  logprobs?: object | null;
  finish_reason: string | null;
  /** OpenRouter puts the provider's own finish reason here. */
  native_finish_reason?: string;
};
