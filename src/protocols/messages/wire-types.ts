// The objects of Messages, with the fields that callsieve reads or writes. Other fields pass through untouched.
// What a client or server sent is read as `Unchecked<...>`, because it may have any shape at all.

export type RequestBody = {
  model: string;
  messages: HistoryMessage[];
  system?: string | TextBlock[];
  stream?: boolean;
  max_tokens: number;
  tools?: object[];
  tool_choice?: ToolChoiceParameter;
  mcp_servers?: object[];
  output_config?: OutputConfig;
  /** The older form of `output_config.format`. */
  output_format?: object;
  thread?: Thread;
};

export type ToolChoiceParameter = {
  type: 'auto' | 'any' | 'none' | 'tool';
  name?: string;
  disable_parallel_tool_use?: boolean;
};

export type OutputConfig = { format?: object };

/** Asks the server to keep the conversation, so that later requests send only what is new. */
export type Thread = { previous_message_id?: string };

export type HistoryMessage = {
  role: 'user' | 'assistant';
  content: string | (ContentBlock | ToolResultBlock | ToolAdditionBlock)[];
};

export type ToolResultBlock = { type: 'tool_result'; tool_use_id: string; is_error?: boolean; content: string };

export type ToolAdditionBlock = { type: 'tool_addition'; tool: { definition: object } };

export type TextBlock = { type: 'text'; text: string; citations?: object[] };

/** A block of a reply. */
export type ContentBlock =
  | TextBlock
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'redacted_thinking' }
  | { type: 'tool_use'; id: string; name: string; input: object; toolset_name?: string }
  | { type: 'server_tool_use' | 'mcp_tool_use'; id: string; name: string; input: object };

/** A whole reply. */
export type Message = {
  id: string;
  type: 'message';
  role: 'assistant';
  model: string;
  content: ContentBlock[];
  stop_reason: string | null;
  stop_sequence: string | null;
  stop_details?: object;
  container?: object;
  context_management?: object;
  usage: TokenUsage;
};

export type TokenUsage = {
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
};

export type BlockDelta =
  | { type: 'text_delta'; text: string }
  | { type: 'thinking_delta'; thinking: string }
  | { type: 'signature_delta'; signature: string }
  | { type: 'input_json_delta'; partial_json: string }
  | { type: 'citations_delta'; citation: object }
  | { type: 'compaction_delta' };

export type MessagesEvent =
  | { type: 'message_start'; message: Message }
  | { type: 'content_block_start'; index: number; content_block: ContentBlock }
  | { type: 'content_block_delta'; index: number; delta: BlockDelta }
  | { type: 'content_block_stop'; index: number }
  | { type: 'message_delta'; delta: Partial<Message>; usage: TokenUsage; context_management?: object }
  | { type: 'message_stop' | 'ping' }
  | ErrorBody;

/** The body of an error response, which is also the event for an error in a stream. */
export type ErrorBody = { type: 'error'; error: { type: string; message: string } };
