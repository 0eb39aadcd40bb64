import { InputError } from '../util/input-error.ts';
import { refuseLoop } from './check-access.ts';
import { type Layer, Layers } from './layer.ts';
import { resolveLayers } from './resolve.ts';
import { dashed } from './schema.ts';
import type { Settings, SettingsInput, StoreSettings } from './settings.ts';
import { resolveStore } from './store.ts';
import { CONFIG_VARIABLE, type Env, readVariable, refuseMisspeltVariables, variableLayers } from './variables.ts';

export type Flags = SettingsInput & { config?: string };

export interface LoadOptions {
  /** Gets the path of each file or folder that is read, even if loading then fails. */
  files?: Set<string>;
  /** A file is empty for a moment while it is rewritten, and a reload must not take that for having no rules. */
  refusesEmpty?: boolean;
}

/** Collects the layers of settings. A flag overrides a variable, which overrides the file. */
async function gather(
  { config, ...flags }: Flags,
  env: Env,
  wanted: (key: string) => boolean,
  options: LoadOptions = {},
) {
  const path = config ?? readVariable(env, CONFIG_VARIABLE);
  if (path !== undefined) options.files?.add(path);
  const file =
    path === undefined ? undefined : await (await import('./file-layer.ts')).readFileLayer(path, env, wanted);
  if (options.refusesEmpty && file?.isEmpty) throw new InputError(`${path} is empty`);
  const flagLayers = Object.entries(flags).map(
    ([key, value]): Layer => ({ values: { [key]: value }, place: () => `--${dashed([key])}` }),
  );
  const above = [...variableLayers(env), ...flagLayers].filter(({ values }) => Object.keys(values).every(wanted));
  return { layers: new Layers(file ? [file, ...above] : above, options.files), variables: file?.variables };
}

/** The proxy's settings. Throws an InputError that says where a wrong one was set. */
export async function loadSettings(flags: Flags, env: Env = process.env, options?: LoadOptions): Promise<Settings> {
  const { layers, variables } = await gather(flags, env, () => true, options);
  refuseMisspeltVariables(env, variables);
  const settings = await resolveLayers(layers, env);
  refuseLoop(settings, layers);
  return settings;
}

/** Loads only the store's settings, so that reading the store needs no upstream and none of the file's secrets. */
export async function loadStoreSettings(flags: Flags, env: Env = process.env): Promise<StoreSettings> {
  const { layers } = await gather(flags, env, (key) => key === 'store' || key === 'retention');
  return resolveStore(layers, env);
}
