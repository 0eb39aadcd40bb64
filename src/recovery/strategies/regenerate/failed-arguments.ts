import { LIMITS } from '../../../core/limits.ts';
import type { JudgeSettings } from '../../../core/options.ts';
import type { Call } from '../../../core/reply.ts';
import type { Tool } from '../../../core/tool.ts';
import { Json } from '../../../util/json/json.ts';
import { parseArguments } from '../../../validation/checks/parse-arguments.ts';
import type { Violation } from '../../../validation/schema/violation.ts';
import { withinLimits } from '../../../validation/work.ts';
import { validateAsync } from '../../worker/offload.ts';

/** The arguments of a faulty call, and which parts of them one tool's schema refuses. */
export class FailedArguments {
  /** Absent if there was no call, or if its arguments are not one JSON object. */
  readonly json?: Json;
  /** The JSON Pointers of the keys that the schema does not declare. */
  readonly undeclared: string[] = [];
  readonly #faulty = new Set<string>();
  readonly #aboveFault = new Set<string>();

  static async of(call: Call | undefined, tool: Tool, settings: JudgeSettings): Promise<FailedArguments> {
    // A call to an unknown tool has not been parsed yet, so it may be past a limit.
    if (
      !call ||
      withinLimits(
        () => 'code' in parseArguments(call.arguments),
        () => true,
      )
    )
      return new FailedArguments();
    const text = call.arguments.trim() || '{}';
    let violations = await validateAsync(tool, text, settings);
    // Beside a missing argument, or under another tool's name, an undeclared key is a mistake even if the schema is open.
    if (call.name !== tool.name || violations.some(({ code }) => code === 'missing_argument'))
      violations = await validateAsync(tool, text, { ...settings, unknownArguments: 'reject' });
    return new FailedArguments(Json.read(text, { maxDepth: LIMITS.depth }), violations);
  }

  private constructor(json?: Json, violations: Pick<Violation, 'code' | 'path'>[] = []) {
    if (!json) return;
    this.json = json;
    for (const { code, path } of violations) {
      if (code === 'unexpected_argument') this.undeclared.push(path);
      this.#faulty.add(path);
      for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1))
        this.#aboveFault.add(path.slice(0, end));
    }
    this.#aboveFault.add('');
  }

  /** The value at `path` is itself refused. */
  isFaulty(path: string): boolean {
    return this.#faulty.has(path);
  }

  /** Nothing is wrong with the value at `path`, or inside it. */
  isValid(path: string): boolean {
    return !this.#faulty.has(path) && !this.#aboveFault.has(path);
  }
}
