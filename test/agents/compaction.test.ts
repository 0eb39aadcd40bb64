import { expect, test } from 'vitest';
import { claude, codex } from './programs.ts';
import { runAgent } from './task.ts';

const SUMMARY = `<summary>
The word of the day is marmalade. One call came as <tool_call>{"name": "Bash", "arguments": {"command": "ls"}}</tool_call> and failed.
</summary>`;

const CASES = [
  {
    program: claude,
    asksForSummary: (body: string) => body.includes('TEXT ONLY'),
    options: { env: { CLAUDE_CODE_MAX_CONTEXT_TOKENS: '200000', CLAUDE_CODE_AUTO_COMPACT_WINDOW: '100000' } },
  },
  {
    program: codex,
    asksForSummary: (body: string) => !body.includes('"tools":[{'),
    options: { args: ['-c', 'model_auto_compact_token_limit=100000'] },
  },
];

test.each(CASES.flatMap((each) => [false, true].map((hasStrayCall) => ({ ...each, hasStrayCall }))))(
  '$program.name compacts and goes on (a call beside the summary: $hasStrayCall)',
  async ({ program, asksForSummary, options, hasStrayCall }) => {
    const run = await runAgent(
      program,
      (work) =>
        (step, { text }) => {
          if (asksForSummary(text))
            return { text: SUMMARY, calls: hasStrayCall ? [program.write(`${work}/stray`)] : [] };
          if (step < 3) return { calls: [program.write(`${work}/${step}`)], inputTokens: step === 2 ? 190_000 : 100 };
          return undefined;
        },
      options,
    );
    expect([run.status, run.read('stray')]).toEqual([0, undefined]);
    expect(run.posts.filter(({ text }) => asksForSummary(text))).toHaveLength(1);
    expect(run.posts.at(-1)?.text).toMatch(/marmalade.*and failed/);
  },
);
