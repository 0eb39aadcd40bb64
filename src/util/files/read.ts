// The one reader of the files that people write: settings, definitions, saved calls and test cases.
import { readdir, readFile, stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { getSystemErrorMap } from 'node:util';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { InputError } from '../input-error.ts';
import { readJsonRecords } from './json-records.ts';
import { errorOnLine, type FileRecord } from './record.ts';

const STANDARD_INPUT = '-';
const FORMATS: Record<string, Format> = {
  '.json': 'json',
  '.jsonl': 'lines',
  '.ndjson': 'lines',
  '.yaml': 'yaml',
  '.yml': 'yaml',
};

type Format = 'json' | 'lines' | 'yaml';

/** The format that a file's name gives, if any. */
export const formatOf = (path: string): Format | undefined => FORMATS[extname(path).toLowerCase()];

/** How messages name a path. */
export const nameOf = (path: string): string => (path === STANDARD_INPUT ? '<stdin>' : path);

/** Returns a handler that turns a file system error into an InputError which names `path`. */
export const failedTo =
  (action: string, path: string) =>
  (error: NodeJS.ErrnoException): never => {
    const cause = getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message;
    throw new InputError(`cannot ${action} ${nameOf(path)}: ${cause}`);
  };

async function readText(path: string): Promise<string> {
  const bytes = await (path === STANDARD_INPUT ? buffer(process.stdin) : readFile(path)).catch(failedTo('read', path));
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    const [readable = ''] = new TextDecoder(encoding).decode(bytes).split('\ufffd', 1);
    throw errorOnLine(nameOf(path), readable.split('\n').length, 'not valid UTF-8; save the file in that encoding');
  }
}

/** Text that was copied from a chat or a README may still have its fence. Indented, a fence is text in a YAML string. */
function refuseCodeFence(file: string, text: string): void {
  const fence = /^\s*```/.exec(text) ?? /^(```|~~~+[\w ]*$)/m.exec(text);
  if (!fence) return;
  const line = text.slice(0, fence.index + fence[0].length).split('\n').length;
  throw errorOnLine(file, line, 'this is a Markdown code fence; keep only what is between the fences');
}

/**
 * Reads one file, or standard input for `-`. If the extension does not give the format, the first character decides.
 */
export async function readFileRecords(path: string): Promise<FileRecord[]> {
  const text = await readText(path);
  refuseCodeFence(nameOf(path), text);
  const format = formatOf(path) ?? (/^\s*[[{]/.test(text) ? 'json' : 'yaml');
  const read = format === 'yaml' ? (await import('./yaml-records.ts')).readYamlRecords : readJsonRecords;
  return read(nameOf(path), text);
}

const isFolder = async (path: string) => (await stat(path).catch(failedTo('read', path))).isDirectory();

/** A folder's JSON, JSON Lines and YAML files at any depth, in order of name. */
export async function filesIn(folder: string): Promise<string[]> {
  const files: string[][] = [];
  for (const name of (await readdir(folder).catch(failedTo('read', folder))).sort()) {
    // Hidden entries are skipped, since a mounted Kubernetes ConfigMap holds a second copy of every file in one.
    if (name.startsWith('.') || name === 'node_modules') continue;
    const path = join(folder, name);
    if (await isFolder(path)) files.push(await filesIn(path));
    else if (formatOf(name)) files.push([path]);
  }
  return files.flat();
}

/** Returns `path` itself or, for a folder, the files in it. A folder with none is an error. */
export async function listFiles(path: string): Promise<string[]> {
  if (path === STANDARD_INPUT || !(await isFolder(path))) return [path];
  const files = await filesIn(path);
  if (files.length === 0) throw new InputError(`${path} holds no .json, .jsonl or .yaml file`);
  return files;
}

/** The records of a file, of a folder's files, or of standard input for `-`. */
export async function readRecords(path: string): Promise<FileRecord[]> {
  const records: FileRecord[][] = [];
  for (const file of await listFiles(path)) records.push(await readFileRecords(file));
  return records.flat();
}
