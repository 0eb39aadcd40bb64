/**
 * Matches a chat template's token, such as `<|call|>`, `<｜tool▁sep｜>`, `</tool_call>`, `<end_of_turn>` or
 * `[TOOL_CALLS]`.
 */
export const CONTROL_TOKEN =
  /<[|｜][\w▁]+[|｜]?>|<\w+\|>|<\/?(?:tool_calls?|function(?:_call)?|s|eos|end_of_\w+)>|\[\/?(?:TOOL_CALLS|ARGS)\]/g;
