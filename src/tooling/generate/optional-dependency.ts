// The libraries that only generation needs are large, so they are not installed with the proxy.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { InputError } from '../../util/input-error.ts';

const require = createRequire(import.meta.url);

/** The path of a module in the project of the file or folder `near`, or else beside callsieve. */
export function findOptional(id: string, near: string): string {
  try {
    return require.resolve(id, { paths: [resolve(near), import.meta.dirname] });
  } catch {
    const name = /^(@[^/]+\/)?[^/]+/.exec(id)?.[0];
    throw new InputError(`this source needs the package ${name}; in your project, run: npm install --save-dev ${name}`);
  }
}

export const loadOptional = <Module>(id: string, near: string): Module => require(findOptional(id, near));
