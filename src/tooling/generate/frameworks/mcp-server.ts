import { asArray, asObject, type Fields } from '../../../util/json/value.ts';
import { callMethod, type FrameworkReader } from './reader.ts';

const METHOD_NOT_FOUND = -32601;

/** Connects to a server object in memory. It needs no client library, and so serves both versions of the SDK. */
async function connect(server: Fields): Promise<(method: string, params: Fields) => Promise<Fields>> {
  const waiting = new Map<unknown, (response: Fields) => void>();
  const transport = {
    onmessage: (_message: Fields) => {},
    start: async () => {},
    close: async () => {},
    send: async (message: Fields) => (message.method ? undefined : waiting.get(message.id)?.(message)),
  };
  // The module may have connected its server to standard input already.
  await callMethod(server, 'close');
  await callMethod(server, 'connect', transport);
  return async (method, params) => {
    const id = waiting.size + 1;
    const { result, error } = await new Promise<Fields>((resolve) => {
      waiting.set(id, resolve);
      transport.onmessage({ jsonrpc: '2.0', id, method, params });
    });
    if (error && asObject(error).code !== METHOD_NOT_FOUND) throw new Error(String(asObject(error).message));
    return asObject(result);
  };
}

export const mcpServer: FrameworkReader = {
  recognises: (value) =>
    typeof value.connect === 'function' && ('registerTool' in value || 'getClientCapabilities' in value),
  async read(server) {
    const request = await connect(server);
    const clientInfo = { name: 'callsieve', version: '0' };
    await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
    const definitions: unknown[] = [];
    const cursors = new Set<unknown>([undefined]);
    for (const cursor of cursors) {
      const page = await request('tools/list', { cursor });
      definitions.push(...asArray(page.tools));
      cursors.add(page.nextCursor);
    }
    return { tools: definitions.map((definition) => ({ name: String(asObject(definition).name), definition })) };
  },
};
