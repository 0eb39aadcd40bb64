import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { newCallId } from '../../core/reply.ts';
import { asArray, asObject, type Fields, tryParse } from '../../util/json/value.ts';
import { SCENES, type ScriptedReply } from './scenes.ts';

const UNSCRIPTED: ScriptedReply = { text: "I am the demo's scripted model, and know only its own questions." };

function replyTo({ messages, response_format: format }: Fields): ScriptedReply {
  const history = asArray(messages).map(asObject);
  const scene = SCENES.find(({ question }) => question === history[0]?.content);
  if (!scene) return UNSCRIPTED;
  const call = format ? (scene.underGrammar ?? scene.replies[0])?.call : undefined;
  if (call) return { text: `{"name": "${call.name}", "arguments": ${call.arguments}}` };
  const attempts = history.filter(({ role }) => role === 'assistant').length;
  return scene.replies[attempts] ?? (scene.replies.at(-1) as ScriptedReply);
}

function completion(request: string): object {
  const fields = asObject(tryParse(request));
  const { text: content = null, call } = replyTo(fields);
  const message = {
    role: 'assistant',
    content,
    tool_calls: call && [{ id: newCallId(), type: 'function', function: call }],
  };
  const [input, output] = [request, JSON.stringify(message)].map(({ length }) => Math.ceil(length / 4)) as [
    number,
    number,
  ];
  return {
    id: `chatcmpl-${newCallId()}`,
    object: 'chat.completion',
    created: Math.floor(Date.now() / 1000),
    model: fields.model,
    choices: [{ index: 0, message, finish_reason: call ? 'tool_calls' : 'stop' }],
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  };
}

/** Starts a scripted model server on loopback, and returns its base URL. The server ends with the process. */
export async function startScriptedModel(): Promise<string> {
  const server = createServer((request, response) => {
    text(request).then(
      (body) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(completion(body))),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
}
