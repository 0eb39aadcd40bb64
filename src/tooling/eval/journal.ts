import { createHash } from 'node:crypto';
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { failedTo } from '../../util/files/read.ts';
import { InputError } from '../../util/input-error.ts';
import { asObject, tryParse } from '../../util/json/value.ts';
import type { TimedResponse } from './ask.ts';

export const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);

const LINE_START = '{"responses":';

/** The server's responses by a digest of what was asked, in a file that a later run goes on from. */
export class Journal {
  readonly path: string;
  readonly #responses: Map<string, TimedResponse>;
  #written: Promise<void> = Promise.resolve();

  private constructor(path: string, responses: Map<string, TimedResponse>) {
    this.path = path;
    this.#responses = responses;
  }

  static async open(path: string): Promise<Journal> {
    await mkdir(dirname(path), { recursive: true }).catch(failedTo('write', path));
    await appendFile(path, '', { mode: 0o600 }).catch(failedTo('write', path));
    const lines = (await readFile(path, 'utf8')).split('\n').map((line) => line.trim());
    if (!lines.every((line) => LINE_START.startsWith(line.slice(0, LINE_START.length))))
      throw new InputError(`${path} is not a journal of callsieve eval, so it is left alone`);
    // A line that an interruption cut short does not parse, and its case is run again.
    const entries = lines.flatMap((line) => Object.entries(asObject(asObject(tryParse(line)).responses)));
    return new Journal(path, new Map(entries as [string, TimedResponse][]));
  }

  get size(): number {
    return this.#responses.size;
  }

  get(key: string): TimedResponse | undefined {
    return this.#responses.get(key);
  }

  /** Keeps all of one case's new responses, or none. */
  add(responses: Map<string, TimedResponse>): Promise<void> {
    if (responses.size === 0) return Promise.resolve();
    for (const [key, response] of responses) this.#responses.set(key, response);
    // The line break comes first, to part this line from one that was cut short.
    const line = `\n${JSON.stringify({ responses: Object.fromEntries(responses) })}`;
    this.#written = this.#written.then(() => appendFile(this.path, line).catch(failedTo('write', this.path)));
    return this.#written;
  }
}
