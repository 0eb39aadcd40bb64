// The settings with their defaults filled in. schemas/config.schema.json defines and documents each one.
import type { RequestSettings } from '../core/options.ts';

export interface UpstreamSettings {
  /** An absolute base URL with no trailing slash; a name such as `ollama` has been resolved. */
  url: string;
  /** The query that the URL came with, without its `?`, such as Azure's `api-version`. It may hold a key. */
  query?: string;
  apiKey?: string;
  timeoutMs: number;
  /** PEM text of the private certificate authorities to trust, read from `upstream.caFile`. */
  ca?: string;
}

/** The settings that may differ from one profile to the next. */
export interface Profile extends RequestSettings {
  upstream: UpstreamSettings;
  /** `upstream` is set only if it is another server than the request's. */
  fallback?: { model?: string; upstream?: UpstreamSettings };
}

export interface Settings extends Profile {
  host: string;
  port: number;
  logLevel: 'debug' | 'info' | 'warn' | 'error' | 'silent';
  /** Each profile is complete: it holds the top-level settings, overridden by its own. */
  profiles: Record<string, Profile & { models: string[] }>;
  clientKeys: { key: string; profile?: string }[];
  /**
   * Globs for the web origins that may use the proxy, and for the host names by which a proxy that holds a key may be
   * reached.
   */
  allowedOrigins: string[];
  allowedHosts: string[];
  /** The absolute path of a SQLite file, a `postgres://` URL, or false to keep nothing. */
  store: string | false;
  retention: { days: number; megabytes: number };
  adminToken?: string;
  /** The memory that all requests in flight may hold together. */
  maxInFlightMegabytes: number;
  /** How long open requests get to finish after SIGTERM. */
  drainMs: number;
}

export type StoreSettings = Pick<Settings, 'store' | 'retention'>;

export interface UpstreamInput extends Partial<Pick<UpstreamSettings, 'url' | 'apiKey' | 'timeoutMs'>> {
  caFile?: string;
}

/** A profile as people write it. */
export interface ProfileInput extends Partial<Omit<Profile, 'upstream' | 'fallback' | 'pinnedTools'>> {
  fallback?: string | { model?: string; upstream?: string | UpstreamInput };
  upstream?: string | UpstreamInput;
  /** The path of a file or folder of tool definitions. */
  pinnedTools?: string;
}

/** The settings as people write them, in the file or in code. */
export interface SettingsInput
  extends ProfileInput,
    Partial<Omit<Settings, keyof Profile | 'profiles' | 'clientKeys' | keyof StoreSettings>> {
  profiles?: Record<string, ProfileInput & { models?: string[] }>;
  clientKeys?: (string | Settings['clientKeys'][number])[];
  store?: string | boolean;
  retention?: Partial<Settings['retention']>;
}
