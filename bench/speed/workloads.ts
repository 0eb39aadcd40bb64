import type { SettingsInput } from '../../src/config/settings.ts';
import type { ProtocolName } from '../../test/support/clients.ts';
import type { Said } from '../../test/support/wire/dialect.ts';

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
  status?: number;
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
  maxSteps: 1000,
  skills: [{ name: 'billing', keywords: ['invoice'], tools: ['edit_3'] }],
};

/** These workloads measure a rejection and a retry, which repair would otherwise prevent. */
const FEEDBACK_ONLY: SettingsInput = { repair: false, recovery: ['feedback'] };

export function workloads(newSchemas: object[] = [SCHEMA]): Workload[] {
  const small = { tools: tools(2), replies: [{ calls: [edit(1)] }] };
  const agent = { tools: tools(40), historyBytes: 180_000, replies: [{ calls: [edit(3)] }] };
  const streamOf = (length: number, words?: string[]) => ({
    tools: tools(40),
    stream: true,
    replies: [{ text: text(length, words), calls: [edit(3)], pieces: 5 }],
  });
  const argumentOf = (length: number) => ({
    ...small,
    stream: true,
    replies: [{ calls: [edit(1, 4, length)], pieces: 4 }],
  });
  const wrong = { calls: [edit(1, '4')] };
  return [
    ...(['chat', 'responses', 'messages', 'ollama'] as const).flatMap((protocol) => [
      { name: `${protocol}: 1 KB`, protocol, ...small },
      { name: `${protocol}: 200 KB, 40 tools`, protocol, ...agent },
      // Ollama sends a call as one event, so more text makes up the number.
      { name: `${protocol}: stream of 350 events`, protocol, ...streamOf(protocol === 'ollama' ? 1740 : 1500) },
    ]),
    { name: '4 MB image', ...small, imageBytes: 4e6 },
    { name: '40 MB image', ...small, imageBytes: 4e7 },
    { name: '2 MB, 40 tools', ...agent, historyBytes: 2e6 },
    { name: '500 tools', ...small, tools: tools(500) },
    {
      name: 'a new schema each time',
      ...small,
      replies: [{ calls: [{ name: 'edit_1', arguments: '{"file":"a"}' }] }],
      settings: { ignore: [{ tool: '*' }] },
      newSchemas,
    },
    { name: 'stream of 3,000 events', ...streamOf(15_000) },
    { name: 'stream full of <, [ and fences', ...streamOf(1500, MARKUP) },
    { name: '100 KB argument in 4-byte pieces', ...argumentOf(1e5) },
    { name: '1 MB argument in 4-byte pieces', ...argumentOf(1e6) },
    { name: '1 MB argument, not streamed', ...small, replies: [{ calls: [edit(16_000)] }] },
    { name: 'rejected', ...small, replies: [wrong], settings: { ...FEEDBACK_ONLY, retries: 0 }, status: 400 },
    { name: 'repaired', ...small, replies: [wrong], settings: { repair: true } },
    { name: 'retried (two upstream requests)', ...small, replies: [wrong, ...small.replies], settings: FEEDBACK_ONLY },
    {
      name: 'retried stream (two upstream requests)',
      ...streamOf(1500),
      replies: [{ text: text(1500), pieces: 5, ...wrong }, ...small.replies],
      settings: FEEDBACK_ONLY,
    },
    { name: 'rules on: 1 KB', ...small, settings: RULES },
    { name: 'rules on: 200 KB, 40 tools', ...agent, settings: RULES },
  ];
}
