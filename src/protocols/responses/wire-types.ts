// The objects of Responses, with the fields that callsieve reads or writes. Other fields pass through untouched.
// What a client or server sent is read as `Unchecked<...>`, because it may have any shape at all.

export type RequestBody = {
  model: string;
  input: string | (UserMessage | Item | CallOutput)[];
  instructions?: string;
  stream?: boolean;
  tools?: object[];
  tool_choice?: string | object;
  parallel_tool_calls?: boolean;
  max_output_tokens?: number;
  text?: { format?: { type: 'text' | 'json_object' | 'json_schema' } };
  include?: string[];
  store?: boolean;
  background?: boolean;
  // Each of these three refers to something that is stored upstream.
  previous_response_id?: string;
  conversation?: string | object;
  prompt?: object;
};

export type UserMessage = { role: 'user'; content: string };

export type CallOutput = { type: 'function_call_output' | 'custom_tool_call_output'; call_id: string; output: string };

/** An entry of a response's output, which the client sends back as input on its next turn. */
export type Item = { id: string; status?: 'in_progress' | 'completed' | 'incomplete' } & (
  | { type: 'message'; role: 'assistant'; content: ContentPart[] }
  | { type: 'reasoning'; summary: ContentPart[]; content?: ContentPart[]; encrypted_content?: string }
  | { type: 'function_call'; call_id: string; name: string; namespace?: string; arguments: string }
  | { type: 'custom_tool_call'; call_id: string; name: string; namespace?: string; input: string }
  | { type: 'additional_tools' | 'tool_search_output' | 'configuration_update'; tools: object[] }
  | BuiltinCall
);

/** A call to a built-in tool, such as `computer_call`. Each tool has its own field for the arguments. */
type BuiltinCall = {
  type: `${string}_call`;
  call_id?: string;
  execution?: 'client' | 'server';
  environment?: { type: string };
  action?: object;
  actions?: object[];
  operation?: object;
  arguments?: object;
};

export type ContentPart =
  | { type: 'output_text'; text: string; annotations: object[]; logprobs: object[] }
  | { type: 'reasoning_text' | 'summary_text'; text: string }
  | { type: 'refusal'; refusal: string };

/** A whole reply. The first and last events of a stream carry one too. */
export type ResponseObject = {
  id: string;
  object: 'response';
  created_at: number;
  model: string;
  status: 'queued' | 'in_progress' | 'completed' | 'incomplete' | 'failed';
  output: Item[];
  /** SDKs compute this from `output`, but some servers send it. */
  output_text?: string;
  incomplete_details: object | null;
  error: { code: string; message: string } | null;
  store?: boolean;
  usage: object | null;
};

/** The events about one item say which item, and which part of it, they belong to. */
type InItem = { output_index: number; item_id: string; content_index?: number; summary_index?: number };

export type ResponsesEvent = { sequence_number: number } & (
  | { type: `response.${'created' | ResponseObject['status']}`; response: ResponseObject }
  | { type: `response.output_item.${'added' | 'done'}`; output_index: number; item: Item }
  | (InItem & { type: `response.${'content_part' | 'reasoning_summary_part'}.${'added' | 'done'}`; part: ContentPart })
  | (InItem & { type: `response.${string}.delta`; delta: string; logprobs?: object[] })
  | (InItem & {
      type: `response.${string}.done`;
      text?: string;
      refusal?: string;
      name?: string;
      arguments?: string;
      input?: string;
    })
  | { type: 'error'; code: string; message: string; param: string | null; error?: object }
);
