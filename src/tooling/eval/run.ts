import pMap from 'p-map';
import { ApiError } from '../../core/api-error.ts';
import { InputError } from '../../util/input-error.ts';
import type { Case } from './cases.ts';
import type { Journal } from './journal.ts';
import { type Results, runTrial, type Subject } from './trial.ts';

export interface Row {
  id: string;
  wantsCall: boolean;
  /** Its first attempt was not the model's. */
  seeded: boolean;
  arms: Results;
}

export interface Run {
  rows: Row[];
  /** The cases that the server failed on. No figure counts them. */
  failures: { id: string; error: string }[];
}

export interface RunOptions {
  journal: Journal;
  concurrency: number;
  onCaseDone(): void;
}

/** Every other case would meet the same error: a wrong key, address or model. */
const isHopeless = ({ status, fields }: ApiError) =>
  [401, 403, 404].includes(status) || fields.code === 'upstream_unreachable' || fields.code === 'upstream_redirect';

export async function runCases(cases: Case[], subject: Subject, options: RunOptions): Promise<Run> {
  const { journal, concurrency, onCaseDone } = options;
  const attempt = async (each: Case) => {
    const { id, wantsCall, first } = each;
    try {
      return { id, wantsCall, seeded: first !== undefined, arms: await runTrial(each, subject, journal) };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const said = `${error.message} (HTTP ${error.status})`;
      if (isHopeless(error)) throw new InputError(`cannot ask ${subject.model}: ${said}`);
      return { id, error: said };
    } finally {
      onCaseDone();
    }
  };
  const ended = await pMap(cases, attempt, { concurrency });
  return {
    rows: ended.flatMap((row) => (row.arms ? row : [])),
    failures: ended.flatMap(({ id, error }) => (error === undefined ? [] : { id, error })),
  };
}
