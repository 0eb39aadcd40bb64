import { expect } from 'vitest';
import type { SettingsInput } from '../../src/config/settings.ts';
import type { SieveEvent } from '../../src/core/events.ts';
import { startProxy } from '../support/proxy.ts';
import { type Scripted, type Seen, startUpstream } from '../support/upstream.ts';
import type { Agent } from './agents/agent.ts';
import { AGENTS_SDK } from './agents/agents-sdk.ts';
import { AI_SDK } from './agents/ai-sdk.ts';
import { ANTHROPIC } from './agents/anthropic.ts';
import { LANGCHAIN } from './agents/langchain.ts';
import { OPENAI } from './agents/openai.ts';

export const AGENTS = [...OPENAI, ...ANTHROPIC, ...AI_SDK, ...LANGCHAIN, ...AGENTS_SDK];

export const BOOKED = { room: 'attic', guests: 2 };
export const ANSWER = 'The attic is yours.';

export interface Run {
  answer?: string;
  /** The message of what the client raised. */
  error?: string;
  /** The arguments with which the tool ran. */
  bookings: unknown[];
  /** Of the client's requests. */
  outcomes: string[];
  /** Why the upstream refused any. */
  refusals: string[];
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : JSON.stringify(error);
}

/** Runs the agent through a proxy of its own, before an upstream that gives these replies. */
export async function runAgent(
  agent: Agent,
  stream: boolean,
  replies: Scripted[],
  settings: SettingsInput = {},
  start: (settings: SettingsInput) => Promise<{ url: string; events: SieveEvent[] }> = startProxy,
): Promise<{ run: Run; requests: Seen[] }> {
  const upstream = await startUpstream(...replies);
  const { url, events } = await start({ upstream: upstream.url, ...settings });
  const bookings: unknown[] = [];
  const book = (booking: unknown) => `Booking ${bookings.push(booking)} is made.`;
  const ending = await agent.run({ url, stream, book }).then(
    (answer) => ({ answer }),
    (error) => ({ error: messageOf(error) }),
  );
  const { requests } = upstream;
  const outcomes = events.flatMap((event) => (event.event === 'request_done' ? event.outcome : []));
  if (agent.triesThread) expect(outcomes.shift()).toBe('failed');
  return {
    run: { ...ending, bookings, outcomes, refusals: requests.flatMap(({ refused }) => refused ?? []) },
    requests,
  };
}

/** A run in which the tool ran once, and the first of the two turns had this outcome. */
export const success = (outcome: string): Run => ({
  answer: ANSWER,
  bookings: [BOOKED],
  outcomes: [outcome, 'passed'],
  refusals: [],
});

/** A run in which the client raised the fault, ran nothing and sent nothing again. */
export const rejection = (): Run => ({
  error: expect.stringContaining('/guests must be an integer'),
  bookings: [],
  outcomes: ['rejected'],
  refusals: [],
});
