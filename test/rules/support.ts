import type { RuleSettings } from '../../src/core/options.ts';
import type { Call } from '../../src/core/reply.ts';
import { type ModelRequest, requestWithTools, type Step, type Turn } from '../../src/core/request.ts';
import type { Tool } from '../../src/core/tool.ts';
import { applyRules } from '../../src/validation/rules/rules.ts';

const text = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));

/** `crm/search` is `search` in the namespace `crm`. */
function named(path: string): { name: string; namespace?: string } {
  const [name = '', namespace] = path.split('/').reverse();
  return { name, namespace };
}

export const tool = (path: string, ...properties: string[]): Tool => ({
  kind: 'function',
  ...named(path),
  schema: { type: 'object', properties: Object.fromEntries(properties.map((key) => [key, {}])) },
});

/** `args` is a value, or the exact text. */
export const call = (path: string, args: unknown = {}): Call => ({
  kind: 'function',
  id: 'id',
  ...named(path),
  arguments: text(args),
});

export const step = (made: Call, result: unknown): Step => ({ call: made, result: () => text(result) });

export type Scene = Partial<Omit<Turn, 'rounds'> & { rounds: Step[][] }> & Partial<Omit<ModelRequest, 'turn'>>;

export const ruling = (settings: RuleSettings, { userText = '', rounds = [], partial = false, ...rest }: Scene = {}) =>
  applyRules(
    {
      ...requestWithTools([]),
      ...rest,
      turn: () => ({ userText, rounds: rounds.map((steps) => () => steps), partial }),
    },
    settings,
  );

/** The findings on a reply with these calls, or with none on an answer. */
export function findings(settings: RuleSettings, scene: Scene, ...calls: Call[]) {
  const rules = ruling(settings, scene);
  return rules?.check(
    { text: 'Done.', reasoning: '', calls, finish: calls.length > 0 ? 'calls' : 'stop' },
    {
      request: requestWithTools(rules.offered),
      choices: 1,
      options: { formats: 'lenient', unknownArguments: 'schema' },
    },
  );
}

export const codes = (...inputs: Parameters<typeof findings>) => findings(...inputs)?.map(({ code }) => code);
