import { callsOf, cut, type Dialect, type Loose, type Said, TOKENS } from '../support/wire/dialect.ts';

const ENVELOPE = { model: 'scripted', created_at: '2027-01-01T00:00:00.000000001Z' };

export const line = (message: object, more: object = { done: false }): string =>
  `${JSON.stringify({ ...ENVELOPE, message: { role: 'assistant', content: '', ...message }, ...more })}\n`;

export const ending = ({ cut: isCut }: Said = {}, promptTokens = TOKENS.input) => ({
  done: true,
  done_reason: isCut ? 'length' : 'stop',
  total_duration: 5_000_000,
  prompt_eval_count: promptTokens,
  eval_count: TOKENS.output,
});

const toolCalls = (said: Said, serial: number) =>
  callsOf(said, serial).map(({ id, name, text }, index) => ({
    id,
    function: { index, name, arguments: JSON.parse(text) },
  }));

const isObject = (value: unknown) => value?.constructor === Object;

/** Ollama's own API. Its calls are parsed by the server, so their arguments must be JSON. */
export const ollama: Dialect = {
  refusal({ messages = [] }) {
    if (messages.some(({ content = '' }: Loose) => typeof content !== 'string')) return 'content must be a string';
    const calls = messages.flatMap(({ tool_calls: list }: Loose) => list ?? []);
    return calls.every((call: Loose) => isObject(call.function.arguments)) ? undefined : 'arguments must be an object';
  },

  json: (said, _request, serial) =>
    line(
      { content: said.text ?? '', thinking: said.reasoning, tool_calls: said.calls && toolCalls(said, serial) },
      ending(said),
    ).trim(),

  events: (said, _request, serial) => [
    ...cut(said.reasoning, said).map((thinking) => line({ thinking })),
    ...cut(said.text, said).map((content) => line({ content })),
    ...toolCalls(said, serial).map((call) => line({ tool_calls: [call] })),
    line({}, ending(said)),
  ],
};
