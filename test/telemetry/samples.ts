import type { Attempt, RequestDone } from '../../src/core/events.ts';

const STARTED_AT = Date.UTC(2027, 0, 1);

export const attempt = (more: Partial<Attempt> = {}): Attempt => ({
  attempt: 1,
  startedAt: STARTED_AT,
  ms: 400,
  calls: [{ name: 'stock', declared: true }],
  faults: [],
  usage: { input: 100, output: 10 },
  ...more,
});

export const done = (more: Partial<RequestDone> = {}): RequestDone => ({
  event: 'request_done',
  requestId: 'r1',
  protocol: 'chat',
  model: 'qwen3',
  stream: false,
  outcome: 'passed',
  startedAt: STARTED_AT,
  ms: 500,
  upstream: 'https://models.example.com/v1',
  attempts: [attempt()],
  ...more,
});

/** A request whose first attempt had one good call and one bad. Wherever content could be, it says PRIVATE. */
export const RETRIED = done({
  outcome: 'retried',
  ending: 'call',
  label: 'web',
  ms: 3000,
  attempts: [
    attempt({
      firstChunkMs: 250,
      calls: [
        { name: 'clock', declared: true, arguments: '{}' },
        { name: 'stock', declared: true, arguments: '{"count": "PRIVATE"}', faultCount: 1 },
      ],
      faults: [{ code: 'wrong_type', tool: 'stock', path: '/count', message: 'got PRIVATE', call: 1 }],
      ignored: [{ code: 'invalid_value', tool: 'clock', path: '/zone', message: 'got PRIVATE', call: 0 }],
      repair: { applied: false, steps: ['coerce'], calls: [{ name: 'stock', declared: true, arguments: 'PRIVATE' }] },
      text: 'PRIVATE',
      feedback: ['PRIVATE'],
    }),
    attempt({
      attempt: 2,
      strategy: 'feedback',
      delivered: true,
      startedAt: STARTED_AT + 500,
      ms: 2500,
      responseId: 'resp2',
      usage: { input: 150, output: 12 },
    }),
  ],
});

export const FAILED = done({
  outcome: 'failed',
  error: 'upstream_429',
  attempts: [attempt({ error: 'upstream_429', calls: [], usage: undefined })],
});

/** An empty reply was suspected, its regenerated call was dropped, and feedback got only an answer. */
export const GAVE_UP = done({
  outcome: 'retried',
  ending: 'answer',
  attempts: [
    attempt({ calls: [], suspicions: [{ code: 'empty_reply', tool: null, path: null, message: 'PRIVATE' }] }),
    attempt({ attempt: 2, strategy: 'regenerate', requests: 2, calls: [], dropped: 'samples_differ' }),
    attempt({ attempt: 3, strategy: 'feedback', calls: [], delivered: true }),
  ],
});

export const HANDED_BACK = done({
  outcome: 'observed',
  ending: 'call',
  agent: 'codex',
  conversation: 'c7',
  attempts: [attempt({ ...RETRIED.attempts[0], repair: undefined, delivered: true, handedBack: 'unchanged' })],
});
