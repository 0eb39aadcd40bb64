// The shapes of Ollama's `POST /api/chat`, as far as callsieve reads or writes them. Ollama defines them in api/types.go.

export interface ToolCall {
  /** Older versions of Ollama give a call no id. */
  id?: string;
  function: CalledFunction;
}

export interface CalledFunction {
  /** The call's position among the calls of its reply. */
  index?: number;
  name: string;
  /** This is a JSON object, where the other protocols have text. */
  arguments: unknown;
}

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
  thinking?: string;
  images?: string[];
  tool_calls?: ToolCall[];
  /** A tool's result may name its call by either of these two, or by neither. */
  tool_name?: string;
  tool_call_id?: string;
}

export interface Options {
  num_predict?: number;
  num_ctx?: number;
  temperature?: number;
}

export interface RequestBody {
  model: string;
  messages?: Message[];
  tools?: unknown[];
  /** The reply is streamed unless this is false. */
  stream?: boolean;
  /** Either `"json"` or a schema. */
  format?: unknown;
  options?: Options;
}

/** A whole reply, or one line of a stream, whose message then holds only what is new. */
export interface ChatResponse {
  model: string;
  created_at: string;
  message: Message;
  done: boolean;
  /** `load` and `unload` answer a request that has no messages. */
  done_reason?: 'stop' | 'length' | 'load' | 'unload';
  prompt_eval_count?: number;
  prompt_eval_cached_count?: number;
  eval_count?: number;
  logprobs?: unknown[];
  error?: string;
}
