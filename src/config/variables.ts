import { InputError } from '../util/input-error.ts';
import type { Fields } from '../util/json/value.ts';
import { didYouMean, foldName } from '../util/text/similarity.ts';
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
 * The setting's variable that is within two letters of `name`. Short names are not compared, because MODEL is no
 * misspelling of MODE.
 */
function misspellingOf(name: string, known: string[]): string | undefined {
  const candidates = known.filter(({ length }) => length > PREFIX.length + 5 && Math.abs(length - name.length) <= 2);
  // The limit is a share of the name's length, and lies between two edits and three.
  return name === name.toUpperCase() ? didYouMean(name, candidates, 2.5 / foldName(name).length) : undefined;
}

/**
 * Refuses a variable that looks like a misspelt setting, unless the settings file uses it (`used`). Other unknown
 * variables are left alone, because they may belong to a script or a Kubernetes Service.
 */
export function refuseMisspeltVariables(env: Env, used: ReadonlySet<string> | undefined): void {
  const known = [CONFIG_VARIABLE, ...settingsIn(SCHEMA).map(({ keys }) => variableName(keys))];
  for (const name of Object.keys(env)) {
    if (!name.startsWith(PREFIX) || known.includes(name) || used?.has(name) || !readVariable(env, name)) continue;
    const meant = misspellingOf(name, known);
    if (meant) throw new InputError(`the variable ${name} is not a setting; did you mean ${meant}?`);
  }
}
