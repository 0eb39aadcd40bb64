import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { InputError } from '../util/input-error.ts';
import type { Layers } from './layer.ts';
import type { UpstreamInput, UpstreamSettings } from './settings.ts';

export const OLLAMA_PORT = '11434';

const NAMED = new Map([
  ['ollama', `http://127.0.0.1:${OLLAMA_PORT}/v1`],
  ['lmstudio', 'http://127.0.0.1:1234/v1'],
  ['vllm', 'http://127.0.0.1:8000/v1'],
  ['llamacpp', 'http://127.0.0.1:8080/v1'],
  ['openai', 'https://api.openai.com/v1'],
]);
const ROUTE = /\/(chat\/completions|responses|messages)$/;

export const noUpstream = (): InputError =>
  new InputError(
    [
      'no upstream is set. Give --upstream the base URL that your client uses now, or one of these names:',
      ...[...NAMED].map(([name, url]) => `  ${name.padEnd(10)}${url}`),
      'CALLSIEVE_UPSTREAM, or "upstream" in the file that --config names, does the same.',
    ].join('\n'),
  );

function readUrl(text: string, refuse: (problem: string) => Error): Pick<UpstreamSettings, 'url' | 'query'> {
  const url = URL.parse(NAMED.get(text.toLowerCase()) ?? text);
  if (!url || !/^https?:$/.test(url.protocol))
    throw refuse(`must be a URL that begins with http:// or https://, or one of ${[...NAMED.keys()].join(', ')}`);
  if (url.username || url.password) throw refuse('must not hold credentials; set upstream.apiKey instead');
  const path = url.pathname.replace(/\/+$/, '') || '/v1';
  const [route] = ROUTE.exec(path) ?? [];
  if (route) throw refuse(`must be a base URL; leave off ${route}`);
  return { url: url.origin + path, query: url.search.slice(1) || undefined };
}

/**
 * Node's TLS ignores text that is not a certificate. Without this check, a wrong file would only show as every request
 * failing.
 */
async function readAuthorities(path: string, refuse: (problem: string) => Error): Promise<string> {
  const { failedTo } = await import('../util/files/read.ts');
  const pem = await readFile(path, 'utf8').catch(failedTo('read', path));
  try {
    new X509Certificate(pem);
    return pem;
  } catch {
    throw refuse(`names ${path}, which holds no PEM certificate`);
  }
}

/** Resolves the fields that `input`, the upstream at `pointer`, sets. */
export async function resolveUpstream(
  { url, caFile, ...rest }: UpstreamInput,
  pointer: string,
  layers: Layers,
): Promise<Partial<UpstreamSettings>> {
  const refuser = (key: string) => (problem: string) => layers.error(`${pointer}/${key}`, problem);
  return {
    ...rest,
    ...(url && readUrl(url, refuser('url'))),
    ...(caFile && { ca: await readAuthorities(layers.fileToRead(`${pointer}/caFile`, caFile), refuser('caFile')) }),
  };
}
