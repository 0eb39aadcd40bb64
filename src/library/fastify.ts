import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { SettingsInput } from '../config/settings.ts';
import type { SieveEvent } from '../core/events.ts';
import { InputError } from '../util/input-error.ts';

export type { SieveEvent };

export interface CallsieveOptions extends Omit<SettingsInput, 'host' | 'port' | 'logLevel'> {
  upstream: NonNullable<SettingsInput['upstream']>;
  /** Gets every event that the log gets. It is not awaited, and an error that it throws is logged. */
  onEvent?: (event: SieveEvent) => unknown;
}

/** Fastify passes its own registration options to the plugin along with ours. */
const FASTIFY_OPTIONS = ['prefix', 'logLevel', 'logSerializers'];

/** Finds the mistakes that the validation of settings would miss, or would describe in terms of the command line. */
function findOptionError(options: CallsieveOptions, prefix: string): string | undefined {
  const { upstream, onEvent } = options;
  if (!upstream || (typeof upstream === 'object' && !upstream.url))
    return "upstream is not set; give the model server's base URL, or a name such as 'ollama'";
  if ('host' in options || 'port' in options) return 'host and port are not options; give them to app.listen()';
  if (onEvent !== undefined && typeof onEvent !== 'function') return 'onEvent must be a function';
  if (/[:*]|\/$/.test(prefix)) return `the prefix ${prefix} must have no parameter and no slash at its end`;
  return undefined;
}

/** Fails a request whose body one of the app's hooks has consumed, since the proxy would wait forever to read it. */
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
  const mistake = findOptionError(options, app.prefix);
  if (mistake) throw new InputError(`callsieve: ${mistake}`);
  // These are imported on first use, so that a program that only uses the checker does not load the server.
  const [{ resolveSettings }, { mount }] = await Promise.all([
    import('../config/resolve.ts'),
    import('../server/mount.ts'),
  ]);
  const { onEvent, ...rest } = options;
  const input = Object.fromEntries(Object.entries(rest).filter(([key]) => !FASTIFY_OPTIONS.includes(key)));
  // A rejected promise from `onEvent` is logged, because an unhandled rejection would end the app's process.
  const notify = (event: SieveEvent) =>
    Promise.resolve(onEvent?.(event)).catch((err) =>
      app.log.error({ event: 'internal_error', err }, 'onEvent failed.'),
    );
  const { drain } = await mount(app, {
    settings: await resolveSettings(input),
    logger: app.log,
    onEvent: onEvent && notify,
  });
  app.addHook('preHandler', refuseReadBody);
  drainOnClose(app, drain);
}
