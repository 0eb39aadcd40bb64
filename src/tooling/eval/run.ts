import pMap from 'p-map';
import { ApiError } from '../../core/api-error.ts';
import { InputError } from '../../util/input-error.ts';
import type { Case } from './cases.ts';
import type { Journal } from './journal.ts';
import { type ModelUnderTest, type Results, runTrial } from './trial.ts';

export interface Row {
  id: string;
  /** The user's last message, and the calls that it should get, as the case writes them. */
  question: string;
  expected: string;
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

/** A wrong key, address or model fails every case in the same way. */
const affectsEveryCase = ({ status, fields }: ApiError) =>
  [401, 403, 404].includes(status) || fields.code === 'upstream_unreachable' || fields.code === 'upstream_redirect';

export async function runCases(cases: Case[], tested: ModelUnderTest, options: RunOptions): Promise<Run> {
  const { journal, concurrency, onCaseDone } = options;
  const attempt = async (each: Case) => {
    const { id, question, expected, wantsCall, first } = each;
    try {
      return {
        id,
        question,
        expected,
        wantsCall,
        seeded: first !== undefined,
        arms: await runTrial(each, tested, journal),
      };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const said = `${error.message} (HTTP ${error.status})`;
      if (affectsEveryCase(error)) throw new InputError(`cannot ask ${tested.model}: ${said}`);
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
