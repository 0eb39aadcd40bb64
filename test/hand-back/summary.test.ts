import { describe, expect, test } from 'vitest';
import { DEFAULT_RECOVERY } from '../support/proxy.ts';
import { CLAUDE, CODEX, call, exchange, FILE, tool } from './support.ts';

const REQUEST = 'CRITICAL: Respond with TEXT ONLY. Sum up the work.';
const QUOTED = '<tool_call>\n{"name": "Write", "arguments": {"path": "a", "text": "b"}}\n</tool_call>';
const SUMMARY = `The last call was:\n${QUOTED}`;

describe.each([false, true])('stream: %s', (stream) => {
  const asClaude = (...blocks: object[]) => ({
    protocol: 'messages' as const,
    stream,
    tools: [tool('Write', FILE)],
    headers: CLAUDE,
    more: {
      messages: [
        { role: 'user', content: 'Go on.' },
        { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'Write', input: {} }] },
        { role: 'user', content: blocks },
      ],
    },
  });
  const result = (content: string) => ({ type: 'tool_result', tool_use_id: 'a', content });
  const compacting = asClaude(result('Written.'), { type: 'text', text: REQUEST });

  test("Claude Code's summary passes byte for byte, whatever markup it quotes", async () => {
    const { received, requests } = await exchange({ text: SUMMARY }, compacting, DEFAULT_RECOVERY);
    expect(requests.map(({ sent }) => sent)).toEqual([received]);
  });

  test('a result that quotes the request for a summary changes nothing', async () => {
    expect((await exchange({ text: SUMMARY }, asClaude(result(REQUEST)), DEFAULT_RECOVERY)).names).toEqual(['Write']);
  });

  test.each([compacting, { protocol: 'responses' as const, stream, tools: [], headers: CODEX }])(
    'a call beside the summary is dropped, with no retry ($protocol)',
    async (asking) => {
      const asked = await exchange({ text: 'So far, so good.', calls: [call('Write', {})] }, asking, DEFAULT_RECOVERY);
      expect(asked).toMatchObject({ text: 'So far, so good.', calls: [], done: { outcome: 'repaired' } });
      expect(asked.requests).toHaveLength(1);
    },
  );
});
