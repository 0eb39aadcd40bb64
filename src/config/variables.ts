import { distance } from 'fastest-levenshtein';
import { InputError } from '../util/input-error.ts';
import type { Fields } from '../util/json/value.ts';
import { fromText } from './from-text.ts';
import type { Layer } from './layer.ts';
import { dashed, SCHEMA, settingsIn } from './schema.ts';

export type Env = Readonly<Record<string, string | undefined>>;

const PREFIX = 'CALLSIEVE_';
export const CONFIG_VARIABLE = `${PREFIX}CONFIG`;

export const variableName = (keys: readonly string[]): string =>
  PREFIX + dashed(keys).replaceAll('-', '_').toUpperCase();

/** Compose passes an unset variable as an empty one, and a secret made with `echo` ends in a newline. */
export const readVariable = (env: Env, name: string): string | undefined => env[name]?.trim() || undefined;

/** Kubernetes sets CALLSIEVE_PORT=tcp://10.0.0.7:8787 in every pod beside a Service named callsieve. */
const isServiceLink = (name: string, text: string) => name.endsWith('_PORT') && /^(tcp|udp|sctp):\/\//.test(text);

/** One layer for each setting that a variable sets. */
export const variableLayers = (env: Env): Layer[] =>
  settingsIn(SCHEMA).flatMap(({ keys, shape }) => {
    const name = variableName(keys);
    const text = readVariable(env, name);
    if (text === undefined || isServiceLink(name, text)) return [];
    const values = keys.reduceRight((value, key) => ({ [key]: value }), fromText(text, shape)) as Fields;
    return [{ values, place: () => name }];
  });

/**
 * Refuses a name within two letters of a setting's, unless it is in `used`. Others are left alone, as they may be
 * a script's or a Service's own. So are those near a short name: MODEL is no misspelling of MODE.
 */
export function refuseMisspeltVariables(env: Env, used: ReadonlySet<string> | undefined): void {
  const known = [CONFIG_VARIABLE, ...settingsIn(SCHEMA).map(({ keys }) => variableName(keys))];
  for (const name of Object.keys(env)) {
    if (!name.startsWith(PREFIX) || known.includes(name) || used?.has(name) || !readVariable(env, name)) continue;
    const meant = known.find((right) => right.length > PREFIX.length + 5 && distance(name, right) <= 2);
    if (meant) throw new InputError(`the variable ${name} is not a setting; did you mean ${meant}?`);
  }
}
