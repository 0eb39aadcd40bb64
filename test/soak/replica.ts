import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { parsed } from './reading.ts';
import type { Tally } from './tally.ts';

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** Memory is in MB: `live` is the heap and the buffers after a collection. `descriptors` counts sockets and files. */
export interface Gauge {
  live: number;
  resident: number;
  descriptors: number;
}

/** The built program, on a port that it keeps through restarts. */
export class Replica {
  /** How many rejected attempts its log has for each request. */
  readonly rejections = new Map<string, number>();
  port = 0;
  readonly #config: string;
  readonly #tally: Tally;
  #running?: { child: ChildProcess; closed: Promise<unknown[]> };

  constructor(config: string, tally: Tally) {
    this.#config = config;
    this.#tally = tally;
  }

  async start(): Promise<void> {
    const child = fork(here('../../dist/cli/main.js'), ['--config', this.#config, '--port', `${this.port}`], {
      execArgv: ['--expose-gc', '--require', here('gauge.cjs')],
      env: {},
      stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    });
    this.#running = { child, closed: once(child, 'close') };
    const listening = new Promise<string>((resolve) =>
      createInterface({ input: child.stdout as Readable }).on('line', (line) => {
        const { event, level = 'error', requestId, url } = parsed(line) ?? {};
        if (level === 'error') this.#tally.breach('errors in the log', line);
        if (event === 'call_rejected') this.rejections.set(requestId, (this.rejections.get(requestId) ?? 0) + 1);
        if (event === 'settings_reloaded') this.#tally.count('reloads of the settings');
        if (event === 'listening') resolve(url);
      }),
    );
    this.port = Number(new URL(await this.#unlessEnded(listening)).port);
  }

  async measure(): Promise<Gauge> {
    const child = this.#running?.child as ChildProcess;
    child.send('measure');
    return (await this.#unlessEnded(once(child, 'message')))[0];
  }

  async stop(): Promise<void> {
    const running = this.#running;
    if (!running) return;
    this.#running = undefined;
    running.child.kill('SIGTERM');
    const [code, signal] = await running.closed;
    if (code !== 0) this.#tally.breach('unclean exits', `${code ?? signal}`);
  }

  #unlessEnded<Result>(waiting: Promise<Result>): Promise<Result> {
    const ended = Promise.resolve(this.#running?.closed).then(() => Promise.reject(new Error('a replica has ended')));
    return Promise.race([waiting, ended]);
  }
}
