// pino's own destination throws when a write fails, and at exit waits for ever for a reader that does not read.
import { write, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const writeAsync = promisify(write);

/** Lines are gathered for this long, so that one system call writes many. */
const BATCH_MS = 50;
/** How long to wait for the reader of a full pipe. */
const RETRY_MS = 10;
const MAX_WAITING_BYTES = 8 * 2 ** 20;
/** A buffer that had to grow past this size is not used again. */
const USUAL_BYTES = 512 * 1024;
const NEWLINE = 10;

function countLines(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) count++;
  return count;
}

/** Writes lines to a file descriptor without ever blocking or throwing. What cannot be written is dropped and counted. */
export class LogOutput {
  /** All the lines that have been dropped. */
  lostLines = 0;
  /** Called once writing works again, with the number of lines that were lost meanwhile. */
  onRecovery?: (lines: number, cause: string) => void;
  readonly #fd: number;
  /**
   * Lines are encoded into one buffer while the other is being written. New objects for each line or batch would outlive
   * V8's young generation, and so cause full collections.
   */
  #waiting = Buffer.allocUnsafe(USUAL_BYTES);
  #spare = Buffer.allocUnsafe(USUAL_BYTES);
  #waitingBytes = 0;
  /** The rest of a line whose start has been written. It comes first next time, so that every line stays whole. */
  #restOfLine: Buffer = Buffer.alloc(0);
  #writing?: Promise<void>;
  #reportedLines = 0;
  #cause = '';

  constructor(fd: number) {
    this.#fd = fd;
  }

  write(line: string): void {
    if (this.#waitingBytes >= MAX_WAITING_BYTES) {
      this.#lose(1, 'it was not being read');
      return;
    }
    const needed = this.#waitingBytes + Buffer.byteLength(line);
    if (needed > this.#waiting.length) this.#waiting = Buffer.concat([this.#waiting], 2 * needed);
    this.#waitingBytes += this.#waiting.write(line, this.#waitingBytes);
    this.#writing ??= this.#writeAll();
  }

  /** Waits until all lines are written, but for no longer than `ms`. */
  async flush(ms: number): Promise<void> {
    await Promise.race([this.#writing, sleep(ms, undefined, { ref: false })]);
  }

  /** Makes one try at the waiting lines, for a process that is exiting. */
  flushSync(): void {
    try {
      if (this.#waitingBytes > 0) writeSync(this.#fd, this.#takeBatch());
    } catch {
      // There is nowhere left to report this.
    }
  }

  #lose(lines: number, cause: string): void {
    this.lostLines += lines;
    this.#cause = cause;
  }

  #takeBatch(): Buffer {
    const batch = this.#waiting.subarray(0, this.#waitingBytes);
    const next = this.#spare.length > USUAL_BYTES ? Buffer.allocUnsafe(USUAL_BYTES) : this.#spare;
    this.#spare = this.#waiting;
    this.#waiting = next;
    this.#waitingBytes = 0;
    return this.#restOfLine.length > 0 ? Buffer.concat([this.#restOfLine, batch]) : batch;
  }

  async #writeAll(): Promise<void> {
    while (this.#waitingBytes > 0) {
      await sleep(BATCH_MS);
      const isWritten = await this.#writeBatch(this.#takeBatch());
      const unreported = this.lostLines - this.#reportedLines;
      if (!isWritten || unreported === 0 || this.#waitingBytes >= MAX_WAITING_BYTES) continue;
      this.#reportedLines = this.lostLines;
      this.onRecovery?.(unreported, this.#cause);
    }
    this.#writing = undefined;
  }

  async #writeBatch(batch: Buffer): Promise<boolean> {
    for (let at = 0; at < batch.length; ) {
      try {
        at += (await writeAsync(this.#fd, batch, at, batch.length - at)).bytesWritten;
      } catch (error) {
        const { code, message } = error as NodeJS.ErrnoException;
        if (code === 'EAGAIN' || code === 'EBUSY') {
          await sleep(RETRY_MS);
          continue;
        }
        const isMidLine = at > 0 ? batch[at - 1] !== NEWLINE : this.#restOfLine.length > 0;
        const end = isMidLine ? batch.indexOf(NEWLINE, at) + 1 : at;
        this.#restOfLine = Buffer.from(batch.subarray(at, end));
        this.#lose(countLines(batch.subarray(end)), message);
        return false;
      }
    }
    this.#restOfLine = Buffer.alloc(0);
    return true;
  }
}
