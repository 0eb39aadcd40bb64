// Events as the proxy emits them, about a small shop's tools.
import { randomUUID } from 'node:crypto';
import type { Attempt, RecordedCall, RequestDone } from '../../src/core/events.ts';

export const STOCK_SCHEMA = {
  type: 'object',
  properties: { sku: { type: 'string' }, count: { type: 'integer', minimum: 1 } },
  required: ['sku', 'count'],
};

export const attempt = (changes: Partial<Attempt> = {}): Attempt => ({
  attempt: 1,
  startedAt: Date.now(),
  ms: 40,
  calls: [{ name: 'stock_check', declared: true }],
  faults: [],
  usage: { input: 100, output: 20 },
  ...changes,
});

/** An attempt whose one call has one fault: by default, a count that came as a string. */
export function faulty(call: Partial<RecordedCall> = {}, fault: Partial<Attempt['faults'][number]> = {}): Attempt {
  const { name = 'stock_check' } = call;
  const message = fault.message ?? '/count must be an integer, got the string "42"';
  return attempt({
    calls: [
      { name, declared: true, arguments: '{"sku":"A-1","count":"42"}', schema: STOCK_SCHEMA, faultCount: 1, ...call },
    ],
    faults: [
      {
        code: 'wrong_type',
        tool: name,
        path: '/count',
        call: 0,
        schemaPath: '/properties/count/type',
        ...fault,
        message,
      },
    ],
    feedback: [`Not run: ${message}`],
  });
}

export const invented = (name: string): Attempt =>
  faulty(
    { name, declared: false, schema: undefined },
    { code: 'unknown_tool', path: null, schemaPath: undefined, message: 'there is no such tool' },
  );

export const passed = (changes: Partial<RequestDone> = {}): RequestDone => ({
  event: 'request_done',
  requestId: randomUUID(),
  protocol: 'chat',
  model: 'small',
  stream: false,
  outcome: 'passed',
  startedAt: Date.now() - 100,
  ms: 100,
  attempts: [attempt()],
  upstream: 'http://127.0.0.1:9/v1',
  ...changes,
});

const CORRECTED = { name: 'stock_check', declared: true, arguments: '{"sku":"A-1","count":42}' };

export const retry = (changes: Partial<Attempt> = {}): Attempt =>
  attempt({ attempt: 2, strategy: 'feedback', delivered: true, ...changes });

export const retried = (changes: Partial<RequestDone> = {}, first = faulty()): RequestDone =>
  passed({ outcome: 'retried', ending: 'call', attempts: [first, retry({ calls: [CORRECTED] })], ...changes });

/** Feedback made the model give up on its call. */
export const gaveUp = (changes: Partial<RequestDone> = {}, first = faulty()): RequestDone =>
  retried({ ending: 'answer', attempts: [first, retry({ calls: [] })], ...changes });

/** The server swallowed a call, and a second attempt got it. */
export function suspected(changes: Partial<RequestDone> = {}): RequestDone {
  const suspicions = [{ code: 'empty_reply' as const, tool: null, path: null, message: 'the reply was empty' }];
  const attempts = [attempt({ calls: [], suspicions }), retry({ strategy: 'regenerate', calls: [CORRECTED] })];
  return retried({ attempts, ...changes });
}

export function failed(error: string, cause: string, changes: Partial<RequestDone> = {}): RequestDone {
  const attempts = [attempt({ calls: [], usage: undefined, error, cause })];
  return passed({ outcome: 'failed', error, cause, attempts, ...changes });
}

export const rejected = (changes: Partial<RequestDone> = {}, each = faulty()): RequestDone =>
  passed({
    outcome: 'rejected',
    attempts: [each, { ...each, attempt: 2, strategy: 'feedback', feedback: undefined }],
    ...changes,
  });

export const repaired = (changes: Partial<RequestDone> = {}): RequestDone => {
  const repair = { applied: true, steps: ['coerce'], calls: [CORRECTED] };
  return passed({
    outcome: 'repaired',
    ending: 'call',
    attempts: [{ ...faulty(), feedback: undefined, repair }],
    ...changes,
  });
};

/** The changes that make a request end `ms` ago. */
export const ago = (ms: number) => ({ startedAt: Date.now() - ms - 100 });
