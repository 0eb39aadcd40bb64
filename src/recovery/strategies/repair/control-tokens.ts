/**
 * Matches a chat template's token, such as `<|call|>`, `<｜tool▁sep｜>`, `<end_of_turn>` or `[TOOL_CALLS]`, and
 * any closing tag.
 */
export const CONTROL_TOKEN =
  /<[|｜][\w▁]+[|｜]?>|<\w+\|>|<\/[^<>\s]{1,64}(?:>|$)|<(?:tool_calls?|function(?:_call)?|s|eos|end_of_\w+)>|\[\/?(?:TOOL_CALLS|ARGS)\]/g;
