// A project may hold several copies of a framework, each as ESM and as CommonJS. Only the copy that the user's module
// loaded knows that module's objects and its Zod descriptions.
import { Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';

let loadedScripts: string[] | undefined;

/** Node has no list of the ES modules that are loaded, but a debugger is told of each as it attaches. */
function listLoadedScripts(): string[] {
  const urls: string[] = [];
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url));
  session.post('Debugger.enable');
  session.disconnect();
  return urls;
}

/** The URL of a loaded file of the package, or undefined if the user's module did not load the package. */
export function loadedFileOf(packageName: string): string | undefined {
  loadedScripts ??= listLoadedScripts();
  const found = loadedScripts.find((url) => url.replaceAll('\\', '/').includes(`/node_modules/${packageName}/`));
  return found && (found.startsWith('file:') ? found : pathToFileURL(found).href);
}

/** Imports from the loaded copy of a package or, if it is not loaded, from the copy that `file` would get. */
export async function importFrom<Module>(packageName: string, subpath: string, file: string): Promise<Module> {
  const parent = loadedFileOf(packageName) ?? pathToFileURL(file).href;
  const require = createRequire(parent);
  const id = packageName + subpath;
  return require.cache[fileURLToPath(parent)] ? require(id) : import(import.meta.resolve(id, parent));
}

export function isInstalled(packageName: string, file: string): boolean {
  try {
    return Boolean(import.meta.resolve(packageName, pathToFileURL(file).href));
  } catch {
    return false;
  }
}
