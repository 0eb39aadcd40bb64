import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Layers } from './layer.ts';
import type { StoreSettings } from './settings.ts';
import { type Env, readVariable } from './variables.ts';

/**
 * `homedir` throws for a container user that has no account. Docker gives such a user `/` as home, so that is used, and
 * the store then reports that it cannot write there.
 */
function home(): string {
  try {
    return homedir();
  } catch {
    return '/';
  }
}

export function stateFolder(env: Env): string {
  // The XDG specification says to ignore a relative path.
  const chosen = readVariable(env, 'XDG_STATE_HOME');
  if (chosen && isAbsolute(chosen)) return chosen;
  if (process.platform === 'win32') return readVariable(env, 'LOCALAPPDATA') ?? join(home(), 'AppData', 'Local');
  return join(home(), process.platform === 'darwin' ? 'Library/Application Support' : '.local/state');
}

function locate(store: string | boolean, layers: Layers, env: Env): string | false {
  if (typeof store === 'boolean') return store && join(stateFolder(env), 'callsieve', 'events.db');
  if (/^postgres(ql)?:\/\//.test(store)) return store.replace(/^postgresql/, 'postgres');
  // If these values were taken as paths, events would silently be kept in a file of that name.
  if (/^([a-z][\w+]+:|:memory:$|(false|no|none|off)$)/i.test(store))
    throw layers.error('/store', 'must be the path of a SQLite file, a postgres:// URL, or false');
  return layers.path('/store', store);
}

export const resolveStore = (layers: Layers, env: Env): StoreSettings => ({
  store: locate(layers.values.store as string | boolean, layers, env),
  retention: layers.values.retention as StoreSettings['retention'],
});
