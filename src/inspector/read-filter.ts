import parseDuration from 'parse-duration';
import { ENDINGS, OUTCOMES } from '../core/events.ts';
import { FAULTS, type FaultCode } from '../core/fault.ts';
import type { Filter } from '../store/filter.ts';
import { InputError } from '../util/input-error.ts';
import { readDate } from './read-date.ts';

/** A filter as flags or a query string give it. */
export type FilterText = Partial<Record<keyof Filter, string>>;

const DURATION = /^(\d+(\.\d+)? ?(s|m|h|d|w|sec|min|(second|minute|hour|day|week)s?) ?)+(ago)?$/;

function readTime(name: string, text: string, now: number): number {
  const ago = DURATION.test(text) ? parseDuration(text.replace('ago', '')) : null;
  if (ago !== null) return Math.max(0, Math.round(now - ago));
  const time = readDate(text, now);
  if (time !== undefined) return time;
  throw new InputError(
    `${name} must be a time ago, such as 15m, 2h or 7d, or a date, such as yesterday or 2030-01-31T14:00; got "${text}"`,
  );
}

function oneOf<Choice extends string>(name: string, text: string, choices: readonly Choice[]): Choice {
  if (choices.includes(text as Choice)) return text as Choice;
  throw new InputError(`${name} must be one of ${choices.join(', ')}; got "${text}"`);
}

export function readFilter(
  { model, label, agent, conversation, tool, path, fault, outcome, ending, since, until }: FilterText,
  now = Date.now(),
): Filter {
  const filter = {
    model,
    label,
    agent,
    conversation,
    tool,
    path: path && !path.startsWith('/') ? `/${path}` : path,
    fault: fault ? oneOf('fault', fault, Object.keys(FAULTS) as FaultCode[]) : undefined,
    outcome: outcome ? oneOf('outcome', outcome, OUTCOMES) : undefined,
    ending: ending ? oneOf('ending', ending, ENDINGS) : undefined,
    since: since ? readTime('since', since, now) : undefined,
    until: until ? readTime('until', until, now) : undefined,
  };
  if (filter.since !== undefined && filter.until !== undefined && filter.since >= filter.until)
    throw new InputError('since must be earlier than until');
  return filter;
}

export function readWhole(name: string, text: string, least: number, most = Number.MAX_SAFE_INTEGER): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new InputError(`${name} must be a whole number ${range}; got "${text}"`);
}
