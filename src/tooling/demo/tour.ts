import colors from 'picocolors';
import { type Attempt, DROP_REASONS, type RequestDone } from '../../core/events.ts';
import { describeFault } from '../../core/fault.ts';
import { asArray, asObject, type Fields } from '../../util/json/value.ts';
import { SCENES, type Scene, TOOLS } from './scenes.ts';

/** How often each scene is replayed without output, for each model, so that the inspector has rates to show. */
const TRAFFIC = { 'scripted-small': [60, 14, 6, 5, 3, 2, 2], 'scripted-large': [80, 3, 0, 1, 0, 0, 0] };

async function ask(url: string, { question }: Scene, model: string): Promise<{ response: Response; body: Fields }> {
  const response = await fetch(`${url}/v1/chat/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'x-callsieve-label': 'demo' },
    body: JSON.stringify({ model, messages: [{ role: 'user', content: question }], tools: TOOLS }),
  });
  return { response, body: asObject(await response.json()) };
}

const line = (label: string, text: string) =>
  `  ${colors.dim(label.padEnd(12))}${text.replaceAll('\n', `\n${' '.repeat(14)}`)}`;

function attemptLines({ strategy, calls, text, faults, repair, dropped }: Attempt): string[] {
  const label = strategy ?? 'model';
  if (dropped) return [line(label, colors.yellow(`dropped, because ${DROP_REASONS[dropped]}`))];
  const said = text ?? calls.map((call) => `${call.name} ${call.arguments}`).join('\n');
  if (faults.length === 0) return strategy ? [line(label, said || 'the model answers in text')] : [];
  return [
    line(label, colors.red(said)),
    ...faults.map((fault) => line('fault', colors.yellow(describeFault(fault)))),
    ...(repair?.applied ? [line('repair', `${repair.steps.join(', ')}, with no further request`)] : []),
  ];
}

function clientGets(status: number, { choices, error }: Fields): string {
  if (error) return colors.red(`HTTP ${status}, ${asObject(error).message}`);
  const { content, tool_calls: calls } = asObject(asObject(asArray(choices)[0]).message);
  const [call] = asArray(calls);
  if (!call) return colors.green(`${content}`);
  const { name, arguments: text } = asObject(asObject(call).function);
  return colors.green(`${name} ${text}`);
}

/** Plays each scene through the proxy at `url`, and yields what happened. `done` has its events by request id. */
export async function* tour(url: string, done: Map<string, RequestDone>): AsyncGenerator<string> {
  for (const [index, scene] of SCENES.entries()) {
    const { response, body } = await ask(url, scene, 'scripted-small');
    const attempts = done.get(response.headers.get('x-callsieve-request-id') ?? '')?.attempts ?? [];
    const lines = [
      line('user', scene.question),
      ...attempts.flatMap(attemptLines),
      line('client gets', clientGets(response.status, body)),
    ];
    yield `${colors.bold(`${index + 1}. ${scene.title}`)}\n${lines.join('\n')}\n`;
  }
}

export async function fillInspector(url: string): Promise<void> {
  for (let round = 0; round < Math.max(...Object.values(TRAFFIC).flat()); round++) {
    const due = Object.entries(TRAFFIC).flatMap(([model, counts]) =>
      SCENES.filter((_, index) => round < (counts[index] ?? 0)).map((scene) => ask(url, scene, model)),
    );
    await Promise.all(due);
  }
}
