import type { Gate } from '../../core/options.ts';
import type { Call } from '../../core/reply.ts';
import type { Tool } from '../../core/tool.ts';
import { Json } from '../../util/json/json.ts';
import { canonical } from '../canonical.ts';
import { countSteps } from '../work.ts';
import { declaredArguments } from './declared-arguments.ts';
import { isNamedBy } from './names.ts';

/**
 * The `sameArguments` of a gate that must match for the required tool named `check`. An argument that only another
 * required tool declares is left out, so that a gate can require both `login` and `validate_sql(query)`.
 */
export function boundArguments({ require, sameArguments = [] }: Gate, check: string, tools: readonly Tool[]): string[] {
  const declares = (names: readonly string[], key: string) =>
    tools.some((tool) => isNamedBy(names, tool) && declaredArguments(tool).includes(key));
  return sameArguments.filter((key) => declares([check], key) || !declares(require, key));
}

/**
 * Finds a name in `sameArguments` that neither the call nor any guarded tool has. It would be absent from both the
 * check and the call, and so be equal whatever the call does.
 */
export function undeclaredArgument(gate: Gate, call: Call, guarded: readonly Tool[]): string | undefined {
  const undeclared = gate.sameArguments?.filter(
    (key) => !guarded.some((tool) => declaredArguments(tool).includes(key)),
  );
  if (!undeclared?.length) return undefined;
  const json = Json.tryRead(call.arguments.trim() || '{}');
  // Free text is compared whole.
  if (json?.kind !== 'object') return undefined;
  return undeclared.find((name) => !json.members().some(({ key }) => key === name));
}

/** A key that calls share if each of these arguments has the same value in both, or is left out of both. */
export function keyOfArguments(call: Call, names: readonly string[]): string {
  if (names.length === 0) return '';
  countSteps('textSteps', call.arguments.length);
  const json = Json.tryRead(call.arguments.trim() || '{}');
  if (json?.kind !== 'object') return `text ${call.arguments}`;
  const valuesOf = (name: string) =>
    json.members().flatMap(({ key, value }) => (key === name ? canonical(value.text) : []));
  return JSON.stringify(names.map(valuesOf));
}
