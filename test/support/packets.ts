import type { ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** Writes the bytes in pieces of these sizes in turn, and pauses now and then so that they arrive apart. */
export async function writeInPackets(response: ServerResponse, bytes: Buffer, sizes: number[]): Promise<void> {
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const end = at + (sizes[turn % sizes.length] as number);
    response.write(bytes.subarray(at, end));
    at = end;
    if (turn % 8 === 0) await nextTurn();
  }
}
