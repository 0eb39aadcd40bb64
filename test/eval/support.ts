import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { BIN } from '../support/proxy.ts';
import { type Handler, json } from '../support/upstream.ts';
import type { Loose, Said } from '../support/wire/dialect.ts';

/** `callsieve eval` in `folder`, which is its state folder too. */
export async function runEval(folder: string, args: string[], onStart?: (child: ChildProcess) => void) {
  const env = { ...process.env, XDG_STATE_HOME: folder, NO_COLOR: '1' };
  const child = spawn(process.execPath, [BIN, 'eval', ...args], { cwd: folder, env });
  onStart?.(child);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

/** A model that answers by the request, whatever order the requests come in. */
export const modelThat =
  (answer: (question: string, request: Loose) => Said | Handler): Handler =>
  (response, render, seen) => {
    const said = answer(seen.body.messages[0].content.split(':')[0], seen.body);
    return (typeof said === 'function' ? said : json(render(said).join('')))(response, render, seen);
  };
