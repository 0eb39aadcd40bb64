import { describe, expect, test } from 'vitest';
import { BAD, GOOD, type ProtocolName, TOOLS } from '../support/clients.ts';
import { json, sse } from '../support/upstream.ts';
import { play, replacing } from '../support/wire/bend.ts';
import { chunk, completion } from '../support/wire/chat.ts';
import { data, type Loose, named } from '../support/wire/dialect.ts';

const wireCall = (call: object, id: string) => ({ id, type: 'function', function: call });
const chatTools = (type: string) => [{ type }, ...TOOLS.map((tool) => ({ type: 'function', function: tool }))];

function responseWith(output: Loose[], stream: boolean) {
  const response = { id: 'resp_1', status: 'completed', output };
  const events = output.flatMap((item, index) => [
    { type: 'response.output_item.added', output_index: index, item },
    ...(item.input ? [{ type: 'response.custom_tool_call_input.delta', output_index: index, delta: item.input }] : []),
    { type: 'response.output_item.done', output_index: index, item },
  ]);
  const created = { type: 'response.created', response: { ...response, output: [] } };
  return stream ? sse([created, ...events, { type: 'response.completed', response }].map(named)) : json(response);
}

describe.each([false, true])('stream: %s', (stream) => {
  test("xAI's searches pass, but only under its declared tool", async () => {
    const reply = responseWith(
      [{ type: 'custom_tool_call', id: 'c', call_id: 'x', name: 'x_user_search', input: 'a' }],
      stream,
    );
    const asking = { protocol: 'responses', stream } as const;
    const declared = await play([reply], { ...asking, more: { tools: [{ type: 'x_search' }] } });
    expect([declared.error, declared.attempts]).toEqual([undefined, 1]);
    expect((await play([reply], asking)).received).toContain('unknown_tool');
  });

  test.each([
    ['openrouter:shell', 1],
    ['openrouter:web_search', 2],
  ])('after %s in Responses there are %i attempts', async (type, attempts) => {
    const reply = responseWith(
      [
        { type, id: 'r' },
        { type: 'function_call', id: 'f', call_id: 'f', ...BAD },
      ],
      stream,
    );
    expect(await play([reply, { calls: [GOOD] }], { protocol: 'responses', stream })).toMatchObject({ attempts });
  });

  test.each([
    ['{"tool_calls_executed":1}', 1],
    ['{"tool_calls_executed":1,"web_search_requests":1}', 2],
  ])("after OpenRouter's count %s there are %i attempts", async (counts, attempts) => {
    const reply = replacing({ calls: [BAD] }, /"total_tokens"/, `"server_tool_use_details":${counts},$&`);
    const more = { tools: chatTools('openrouter:bash') };
    expect(await play([reply, { calls: [GOOD] }], { stream, more })).toMatchObject({ attempts });
  });

  test('a tool that Groq ran meets a required choice', async () => {
    const reply = replacing({ text: 'Sunny.' }, /"role"/, '"executed_tools":[{"type":"browser_search"}],$&');
    const more = { tools: chatTools('browser_search'), tool_choice: 'required' };
    expect(await play([reply], { stream, more })).toMatchObject({ text: 'Sunny.', attempts: 1 });
  });

  test.each([
    [GOOD, 1],
    [BAD, 2],
  ])("among Mistral's messages only the client's call is checked", async (call, attempts) => {
    const messages = [
      { role: 'assistant', tool_calls: [wireCall({ name: 'web_news', arguments: '{}' }, 'own')] },
      { role: 'tool', tool_call_id: 'own', content: 'Found.' },
      { role: 'assistant', tool_calls: [wireCall(call, 'clients')] },
    ];
    const reply = stream
      ? sse([...messages.map((delta) => chunk(delta)), chunk({}, 'tool_calls'), '[DONE]'].map(data))
      : json({ ...completion({}, null), choices: [{ index: 0, messages, finish_reason: 'tool_calls' }] });
    const played = await play([reply, { calls: [GOOD], pieces: 99 }], {
      stream,
      more: { tools: chatTools('web_search') },
    });
    expect(played).toMatchObject({ attempts, received: expect.stringContaining('attic') });
    expect(played.received).not.toContain('two');
  });
});

describe.each<[ProtocolName, string, unknown, string]>([
  ['chat', 'web_search_options', {}, 'web_search'],
  ['chat', 'search_parameters', { mode: 'auto' }, 'web_search'],
  ['messages', 'mcp_servers', [{ name: 'files' }], 'mcp_toolset'],
])('%s: %s', (protocol, field, value, name) => {
  test('is left out unless a policy allows it', async () => {
    const asking = { protocol, more: { [field]: value } };
    const [without] = (await play([{ text: 'Hi.' }], asking, { policy: { allow: ['*_room*'] } })).bodies;
    expect([without[field], without.tools.length]).toEqual([undefined, 2]);
    const [alone] = (await play([{ text: 'Hi.' }], asking, { policy: { allow: [name] } })).bodies;
    expect([alone[field], alone.tools]).toEqual([value, undefined]);
  });

  test.each(['', `<tool_call>${JSON.stringify(GOOD)}</tool_call>`])('alone offers no function', async (text) => {
    const more = { [field]: value, tools: undefined };
    expect(await play([{ text }], { protocol, more })).toMatchObject({ text, attempts: 1 });
  });
});
