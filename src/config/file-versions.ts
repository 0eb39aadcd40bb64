import { stat } from 'node:fs/promises';
import { listFiles } from '../util/files/read.ts';

/** `stat` follows links, so a ConfigMap's swapped link and an editor's rename both show as another inode. */
async function versionOf(path: string): Promise<string> {
  try {
    const stats = await Promise.all((await listFiles(path)).map(async (file) => ({ file, ...(await stat(file)) })));
    return stats.map(({ file, ino, size, mtimeMs, ctimeMs }) => [file, ino, size, mtimeMs, ctimeMs].join(' ')).join();
  } catch (error) {
    // A file that is missing has a version too, and loading the settings reports it.
    return (error as Error).message;
  }
}

/** A text that changes whenever one of these files does, or any file in one of these folders. */
export const versionOfFiles = async (paths: Iterable<string>): Promise<string> =>
  (await Promise.all([...paths].map(versionOf))).join('\n');
