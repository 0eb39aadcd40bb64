import { setTimeout as sleep } from 'node:timers/promises';
import type { SettingsInput } from '../../src/config/settings.ts';
import type { Outcome } from '../../src/core/events.ts';
import type { RetryStrategyName } from '../../src/core/options.ts';
import type { ProtocolName } from '../../test/support/clients.ts';
import type { Said, ScriptedCall } from '../../test/support/wire/dialect.ts';

export interface BenchTool {
  name: string;
  description?: string;
  parameters?: object;
}

export interface Workload {
  name: string;
  protocol?: ProtocolName | 'ollama';
  stream?: boolean;
  tools: BenchTool[];
  /** The size of the conversation, and of an image in it. */
  historyBytes?: number;
  imageBytes?: number;
  /** The first reply, and if it is retried the next. */
  replies: Said[];
  /** What callsieve must report of a reply that is not streamed, so that the workload measures the path it names. */
  outcome?: Outcome;
  /** This is awaited after each event of a stream. */
  pace?: (event: number) => Promise<unknown> | undefined;
  connections?: number;
  settings?: SettingsInput;
  /** Each request brings a schema that was never seen: one of these, in turn, made unique. */
  newSchemas?: object[];
}

const PROSE =
  'We measured the pump twice, and both "readings" agree.\nThe naïve fix (see 第三章) leaves it open: retry later.'.split(
    ' ',
  );
const MARKUP = '<div> a<b [1] [x](y) ```ts\n ```\n `T<K>` <T> list[0] <|x {"a":[1]} </p>\n <tool [TO'.split(' ');

let seed = 7;
const random = (below: number) => {
  seed = (seed * 48271) % 2147483647;
  return seed % below;
};

export function text(length: number, words = PROSE): string {
  let written = '';
  while (written.length < length) written += `${words[random(words.length)]} `;
  return written;
}

export const SCHEMA = {
  type: 'object',
  properties: {
    file: { type: 'string', description: 'Relative to the project.' },
    action: { enum: ['add', 'drop'] },
    lines: {
      type: 'array',
      items: {
        type: 'object',
        properties: { at: { type: 'integer', minimum: 0 }, text: { type: 'string' } },
        required: ['at'],
      },
    },
  },
  required: ['file'],
  additionalProperties: false,
};

export const tools = (count: number): BenchTool[] =>
  Array.from({ length: count }, (_, index) => ({ name: `edit_${index}`, description: text(80), parameters: SCHEMA }));

export const edit = (lines: number, at: unknown = 4, length = 40) => ({
  name: 'edit_1',
  arguments: JSON.stringify({
    file: 'pump.ts',
    action: 'add',
    lines: Array.from({ length: lines }, () => ({ at, text: text(length) })),
  }),
});

const RULES: SettingsInput = {
  policy: { deny: ['edit_39'] },
  gates: [{ require: ['edit_0'], beforeTools: ['edit_2'] }],
  maxRepeats: 3,
  maxSteps: 10_000,
  skills: [{ name: 'billing', keywords: ['invoice'], tools: ['edit_3'] }],
};

const byStrategy = (strategy: RetryStrategyName): SettingsInput => ({
  repair: false,
  recovery: [strategy],
  fallback: strategy === 'fallback' ? { model: 'other' } : undefined,
});

/** A file of settings, in which every tenth line holds a secret. */
const settingsFile = (length: number) =>
  Array.from({ length: length / 40 }, (_, line) =>
    line % 10 === 0 ? `password=${random(1e9)}-${random(1e9)}` : `note_${line}: ${text(28)}`,
  ).join('\n');

const withStrayKey = (content: string): ScriptedCall => ({
  name: 'edit_1',
  arguments: { file: 'pump.ts', lines: [{ at: 4, text: content }], overwrite: true },
});

/** Every size that a name states is multiplied by `scale`, which shows whether a cost grows faster than its input. */
export function workloads(scale = 1, newSchemas: object[] = [SCHEMA]): Workload[] {
  const size = (bytes: number) => (bytes * scale < 1e6 ? `${(bytes * scale) / 1e3} KB` : `${(bytes * scale) / 1e6} MB`);
  const valid = { calls: [edit(1)] };
  const small = { tools: tools(2), replies: [valid] };
  const agent = { tools: tools(40), historyBytes: 180_000 * scale, replies: [{ calls: [edit(3)] }] };
  const streamOf = (length: number, words?: string[]) => ({
    tools: tools(40),
    stream: true,
    replies: [{ text: text(length * scale, words), calls: [edit(3)], pieces: 5 }],
  });
  const answerOf = (words: string[]) => ({ tools: tools(40), replies: [{ text: text(1e5 * scale, words) }] });
  const wrong = { calls: [edit(1, '4')] };
  const retried = (strategy: RetryStrategyName, ...replies: Said[]) => ({
    ...small,
    replies,
    settings: byStrategy(strategy),
    outcome: 'retried' as const,
  });
  const rejected = (reply: Said) => ({
    ...small,
    replies: [reply],
    settings: { repair: false, retries: 0 },
    outcome: 'rejected' as const,
  });
  const repaired = (reply: Said) => ({ ...small, replies: [reply], outcome: 'repaired' as const });
  const asText = (given: object) => ({ text: JSON.stringify({ name: 'edit_1', arguments: given }) });
  const regenerated = (content: string, written: object) =>
    retried(
      'regenerate',
      { calls: [withStrayKey(content)] },
      asText({ file: 'pump.ts', lines: [{ at: 4, ...written }] }),
    );
  return [
    ...(['chat', 'responses', 'messages', 'ollama'] as const).flatMap((protocol) => [
      { name: `${protocol}: 1 KB`, protocol, ...small },
      { name: `${protocol}: ${size(2e5)}, 40 tools`, protocol, ...agent },
      // Ollama sends a call as one event, so more text makes up the number.
      {
        name: `${protocol}: stream of ${350 * scale} events`,
        protocol,
        ...streamOf(protocol === 'ollama' ? 1740 : 1500),
      },
    ]),
    { name: `${size(4e6)} image`, ...small, imageBytes: 4e6 * scale },
    { name: `${500 * scale} tools`, ...small, tools: tools(500 * scale) },
    {
      name: 'a new schema each time',
      ...small,
      replies: [{ calls: [{ name: 'edit_1', arguments: '{"file":"a"}' }] }],
      settings: { ignore: [{ tool: '*' }] },
      newSchemas,
    },
    {
      name: 'stream with 20 ms between events',
      ...small,
      stream: true,
      replies: [{ text: text(100), pieces: 5 }],
      pace: () => sleep(20),
      connections: 100,
    },
    { name: `stream of ${350 * scale} events full of markup`, ...streamOf(1500, MARKUP) },
    {
      name: `${size(2e4)} argument in 4-byte pieces`,
      ...small,
      stream: true,
      replies: [{ calls: [edit(1, 4, 2e4 * scale)], pieces: 4 }],
    },
    { name: `${size(1e6)} argument, checked in a worker`, ...small, replies: [{ calls: [edit(16_000 * scale)] }] },
    { name: `leak rule: ${size(1e5)} of prose`, ...answerOf(PROSE) },
    { name: `leak rule: ${size(1e5)} of markup`, ...answerOf(MARKUP) },
    { name: 'rules: 1 KB', ...small, settings: RULES },
    { name: `rules: ${size(2e5)}, 40 tools`, ...agent, settings: RULES },
    { name: 'rejected', ...rejected(wrong) },
    {
      name: `rejected: ${size(2e4)} with secrets to mask`,
      ...rejected({ calls: [withStrayKey(settingsFile(2e4 * scale))] }),
    },
    { name: 'repair: a quoted number', ...repaired(wrong) },
    {
      name: `repair: a leaked call of ${size(2e4)}`,
      ...repaired(asText(JSON.parse(edit(1, 4, 2e4 * scale).arguments))),
    },
    { name: 'regenerate', ...regenerated('Stop the pump.', { text: 'Stop the pump.' }) },
    {
      name: `regenerate: a call of ${size(2e4)} after ${size(2e5)}`,
      ...agent,
      ...regenerated(text(2e4 * scale), {}),
    },
    ...(['feedback', 'resample', 'fallback'] as const).map((name) => ({ name, ...retried(name, wrong, valid) })),
    {
      name: `feedback: stream of ${350 * scale} events`,
      ...streamOf(1500),
      replies: [{ text: text(1500 * scale), pieces: 5, ...wrong }, valid],
      settings: byStrategy('feedback'),
    },
  ];
}
