// What `callsieve run` needs to know to point one program at the proxy. No launcher changes a file of the user's.
import { homedir } from 'node:os';
import type { Env } from '../../config/variables.ts';
import { isLoopback } from '../../util/loopback.ts';

export interface LaunchContext {
  program: string;
  args: string[];
  env: Env;
  /** The upstream in callsieve's own flags or settings, if they name one. */
  givenUpstream?: string;
  /**
   * Returns the origin of a proxy for the server that the program would have used. `givenUpstream` takes that server's
   * place. It throws if there is neither.
   */
  proxyFor(baseUrl: string | undefined): Promise<string>;
  /** Writes a file that is deleted when the program has ended, and returns its path. */
  writeTemporary(name: string, text: string): string;
}

export interface Launch {
  /** All the arguments, if they differ from the given ones. */
  args?: string[];
  /** The variables to set. */
  env?: Env;
}

export type Launcher = (context: LaunchContext) => Promise<Launch>;

export const OPENAI_URL = 'https://api.openai.com/v1';
export const ANTHROPIC_URL = 'https://api.anthropic.com/v1';

/** Anthropic's clients add `/v1` to their base URL, and an upstream's URL must include it. */
export const withVersion = (baseUrl: string | undefined): string | undefined =>
  baseUrl && `${baseUrl.replace(/\/+$/, '')}/v1`;

export const homeOf = (env: Env): string => env.HOME || homedir();

/** A local server needs no key, but clients refuse to start without one. */
export const keyForLocalServer = ({ givenUpstream }: LaunchContext): string | undefined =>
  givenUpstream && isLoopback(new URL(givenUpstream).hostname) ? 'unused' : undefined;
