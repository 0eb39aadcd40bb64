import { createRequire } from 'node:module';
import type * as Mcp from '@modelcontextprotocol/client';
import type * as McpStdio from '@modelcontextprotocol/client/stdio';
import { InputError } from '../../util/input-error.ts';
import type { Candidate } from './candidate.ts';
import { loadOptional } from './optional-dependency.ts';

/** The tools of an MCP server, reached at a URL or started by a command. */
export async function fromMcp(server: URL | string[], headers?: Headers): Promise<Candidate[]> {
  const sdk = loadOptional<typeof Mcp>('@modelcontextprotocol/client', '.');

  function transport(): Mcp.Transport {
    if (server instanceof URL) {
      const Http = /\/sse\/?$/.test(server.pathname) ? sdk.SSEClientTransport : sdk.StreamableHTTPClientTransport;
      return new Http(server, { requestInit: { headers } });
    }
    const { StdioClientTransport } = loadOptional<typeof McpStdio>('@modelcontextprotocol/client/stdio', '.');
    const [command = '', ...args] = server;
    // The SDK would pass on only a few variables, but a command typed in a shell expects them all.
    return new StdioClientTransport({ command, args, env: process.env as Record<string, string> });
  }

  const { name, version } = createRequire(import.meta.url)('../../../package.json');
  const client = new sdk.Client({ name, version }, { versionNegotiation: { mode: 'auto' }, listMaxPages: 10_000 });
  try {
    await client.connect(transport());
    const { tools } = await client.listTools();
    return tools.map(({ name, description, inputSchema }) => ({
      name,
      generate: () => ({ name, description, schema: inputSchema }),
    }));
  } catch (error) {
    // A URL's query and a command's arguments may hold a key.
    const where = server instanceof URL ? server.origin + server.pathname : server[0];
    throw new InputError(`cannot list the tools of the MCP server ${where}: ${(error as Error).message}`);
  } finally {
    await client.close();
  }
}
