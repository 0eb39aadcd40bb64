import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { versionOfFiles } from '../config/file-versions.ts';
import { type Flags, loadSettings } from '../config/load.ts';
import type { Settings } from '../config/settings.ts';
import type { Notice } from '../core/events.ts';

/** Files are polled, because change notifications miss swapped links and do not cross every kind of mount. */
const POLL_MS = 400;
const NEEDS_RESTART = ['host', 'port', 'store', 'retention', 'adminToken', 'drainMs'] as const;

export interface Reloading {
  flags: Flags;
  /** The settings of the start, and the files and folders that they were read from. */
  settings: Settings;
  files: ReadonlySet<string>;
  apply(settings: Settings): void;
  notify(notice: Notice): void;
}

/** Standard input and a pipe, such as a shell's `<(...)`, can be read only once. */
export const canReload = (files: ReadonlySet<string>): boolean =>
  files.size > 0 &&
  [...files].every((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() || stats?.isDirectory();
  });

/** Loads the settings again when their files change. Wrong ones are reported, and the old ones stay. */
export class Reloader {
  readonly #reloading: Reloading;
  #files: ReadonlySet<string>;
  /** The settings that the files last gave, or undefined if those were refused. */
  #loaded?: Settings;
  /** This begins unset, so that a change made during the start is not missed. */
  #loadedVersion?: string;
  /** Why the files were last refused. The same cause is not reported twice in a row. */
  #refusal?: string;
  #isRequested = false;
  #wake?: () => void;

  constructor(reloading: Reloading) {
    this.#reloading = reloading;
    this.#files = reloading.files;
    this.#loaded = reloading.settings;
  }

  /** Reloads at once, and reports the result even if nothing has changed. */
  request(): void {
    this.#isRequested = true;
    this.#wake?.();
  }

  /** Never ends, and does not keep the process alive. */
  async watch(): Promise<never> {
    for (let previous: string | undefined; ; await this.#pause()) {
      const version = await versionOfFiles(this.#files);
      // Half of a file can be valid and lack its rules, so files are read only once they have stopped changing.
      if (this.#isRequested || (version === previous && version !== this.#loadedVersion)) await this.#reload(version);
      previous = version;
    }
  }

  #pause(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
      setTimeout(resolve, POLL_MS).unref();
    });
  }

  async #reload(version: string): Promise<void> {
    const isRequested = this.#isRequested;
    this.#isRequested = false;
    const files = new Set<string>();
    const result = await this.#load(files).catch((error: Error) => error);
    if (version !== (await versionOfFiles(this.#files))) return;
    // If the settings now name other files, the next polls see another version and read them again.
    this.#loadedVersion = version;
    this.#files = files;
    try {
      if (result instanceof Error) throw result;
      if (isRequested || !isDeepStrictEqual(result, this.#loaded)) this.#apply(result);
    } catch (error) {
      this.#refuse((error as Error).message, isRequested);
    }
  }

  async #load(files: Set<string>): Promise<Settings> {
    const { flags, settings: started } = this.#reloading;
    const settings = await loadSettings(flags, process.env, { files, refusesEmpty: true });
    // The proxy still listens where it started, so the settings must be safe there too.
    const { host, port } = started;
    if (settings.host !== host || settings.port !== port) await loadSettings({ ...flags, host, port });
    return settings;
  }

  #apply(settings: Settings): void {
    const { settings: started, apply, notify } = this.#reloading;
    apply({ ...settings, ...Object.fromEntries(NEEDS_RESTART.map((key) => [key, started[key]])) });
    this.#loaded = settings;
    this.#refusal = undefined;
    notify({ event: 'settings_reloaded', message: 'The settings were reloaded, and apply to new requests.' });
    const waiting = NEEDS_RESTART.filter((key) => !isDeepStrictEqual(settings[key], started[key]));
    if (waiting.length > 0)
      notify({ event: 'restart_needed', message: `A change of ${waiting.join(', ')} takes effect only at a restart.` });
  }

  #refuse(cause: string, isRequested: boolean): void {
    this.#loaded = undefined;
    if (cause === this.#refusal && !isRequested) return;
    this.#refusal = cause;
    const message = `The changed settings were refused, and the old ones stay: ${cause}`;
    this.#reloading.notify({ event: 'settings_refused', message });
  }
}
