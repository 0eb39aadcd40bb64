import { pino } from 'pino';
import { loadSettings } from '../../config/load.ts';
import type { Settings } from '../../config/settings.ts';
import { noUpstream } from '../../config/upstream.ts';
import type { SieveEvent } from '../../core/events.ts';
import { type Server, startServer } from '../../server/server.ts';

type Flags = Parameters<typeof loadSettings>[0];

/** Runs one proxy for each server that the program uses. They log nothing, since the terminal is the program's. */
export class Proxies {
  readonly #flags: Flags;
  readonly #onEvent: (event: SieveEvent) => void;
  readonly #servers = new Map<string, Server>();
  #given?: Settings;

  constructor(flags: Flags, onEvent: (event: SieveEvent) => void) {
    // The port and address in a settings file are those of the proxy that stays up, which may be running now.
    this.#flags = { host: '127.0.0.1', port: 0, ...flags };
    this.#onEvent = onEvent;
  }

  get upstreams(): string[] {
    return [...this.#servers.keys()];
  }

  /** Loads callsieve's own settings, and returns their upstream if they have one. */
  async loadGivenUpstream(): Promise<string | undefined> {
    try {
      this.#given = await loadSettings(this.#flags);
    } catch (error) {
      if ((error as Error).message !== noUpstream().message) throw error;
    }
    return this.#given?.upstream.url;
  }

  async originFor(upstream: string | undefined): Promise<string> {
    const settings = this.#given ?? (await loadSettings({ ...this.#flags, upstream: upstream || undefined }));
    const { url } = settings.upstream;
    // Once the program has ended, nobody waits for the requests that are still open.
    const options = { settings: { ...settings, drainMs: 0 }, logger: pino({ enabled: false }), onEvent: this.#onEvent };
    const server = this.#servers.get(url) ?? (await startServer(options));
    this.#servers.set(url, server);
    return server.url;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#servers.values()].map((server) => server.close()));
  }
}
