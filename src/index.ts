import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { SettingsInput } from './config/settings.ts';
import type { SieveEvent } from './core/events.ts';
import { InputError } from './util/input-error.ts';

export type { SieveEvent } from './core/events.ts';
export type { Fault, FaultCode } from './core/fault.ts';
export {
  type CallToCheck,
  type Checker,
  type CheckerOptions,
  type CheckResult,
  createChecker,
} from './library/checker.ts';

export interface CallsieveOptions extends Omit<SettingsInput, 'host' | 'port' | 'logLevel'> {
  upstream: NonNullable<SettingsInput['upstream']>;
  /** Gets every event that the log gets. It is not awaited, and an error that it throws is logged. */
  onEvent?: (event: SieveEvent) => unknown;
}

/** Fastify hands a plugin its own options as well. */
const FASTIFY_OPTIONS = ['prefix', 'logLevel', 'logSerializers'];

/** The settings' own checks would let these pass, or answer in the command line's terms. */
function mistakeIn(options: CallsieveOptions, prefix: string): string | undefined {
  const { upstream, onEvent } = options;
  if (!upstream || (typeof upstream === 'object' && !upstream.url))
    return "upstream is not set; give the model server's base URL, or a name such as 'ollama'";
  if ('host' in options || 'port' in options) return 'host and port are not options; give them to app.listen()';
  if (onEvent !== undefined && typeof onEvent !== 'function') return 'onEvent must be a function';
  if (/[:*]|\/$/.test(prefix)) return `the prefix ${prefix} must have no parameter and no slash at its end`;
  return undefined;
}

/** The proxy would wait for good for bytes that are gone. */
async function refuseReadBody({ raw }: FastifyRequest): Promise<void> {
  if (raw.readableDidRead || raw.readableEnded)
    throw new Error("callsieve: one of the app's hooks has read the request's body; keep it off the plugin's prefix");
}

/**
 * Fastify fails a hook that outlasts `pluginTimeout`, so a longer drain goes on while it waits for its connections.
 * It closes idle ones only once, and would then wait out the keep-alive of those that finish later.
 */
function drainOnClose(app: FastifyInstance, drain: () => Promise<void>): void {
  app.addHook('preClose', async () => {
    const { pluginTimeout } = app.initialConfig;
    const drained = drain().then(() => app.server.closeIdleConnections?.());
    await (pluginTimeout ? Promise.race([drained, sleep(pluginTimeout * 0.9, undefined, { ref: false })]) : drained);
  });
}

/**
 * The proxy as a Fastify plugin. It takes the settings of the configuration file, and logs through the app's logger.
 *
 * @example
 * await app.register(callsieve, { prefix: '/llm', upstream: 'ollama', repair: true });
 */
export async function callsieve(app: FastifyInstance, options: CallsieveOptions): Promise<void> {
  const mistake = mistakeIn(options, app.prefix);
  if (mistake) throw new InputError(`callsieve: ${mistake}`);
  // Loaded here, so that a program that only wants the checker does not pay for the server.
  const [{ resolveSettings }, { mount }] = await Promise.all([
    import('./config/resolve.ts'),
    import('./server/mount.ts'),
  ]);
  const { onEvent, ...rest } = options;
  const input = Object.fromEntries(Object.entries(rest).filter(([key]) => !FASTIFY_OPTIONS.includes(key)));
  // A rejection that nothing handles would end the app's process.
  const tell = (event: SieveEvent) =>
    Promise.resolve(onEvent?.(event)).catch((err) =>
      app.log.error({ event: 'internal_error', err }, 'onEvent failed.'),
    );
  const drain = await mount(app, { settings: await resolveSettings(input), logger: app.log, onEvent: onEvent && tell });
  app.addHook('preHandler', refuseReadBody);
  drainOnClose(app, drain);
}
