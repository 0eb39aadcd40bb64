// What the proxy adds to the check of a dispatcher's inner call: the schemas in the history, and the operator's rules.
import type { Call, Choice } from '../core/reply.ts';
import { findTool, type Tool } from '../core/tool.ts';
import { asObject, asString } from '../util/json/value.ts';
import type { CheckContext } from '../validation/checks/context.ts';
import { aboutOuterCall, innerCall } from '../validation/checks/dispatcher.ts';
import { readJson } from '../validation/literals/read.ts';
import type { AppliedRules } from '../validation/rules/rules.ts';
import type { RequestContext } from './request-context.ts';
import { allRounds } from './whole-history.ts';

const SEARCH_TOOL = 'tool_search';

/** Reads a line such as `<function>{"name": "order", "parametersJsonSchema": {}}</function>`. */
function declaredIn(line: string): Tool[] {
  const definition = /^<function>(.*)<\/function>$/s.exec(line)?.[1];
  const fields = asObject(definition && readJson(definition)?.parse());
  const name = asString(fields.name);
  // Its `parameters` field is in Gemini's own dialect, so a tool that has only that is checked by name.
  return name ? [{ kind: 'function', name, schema: fields.parametersJsonSchema }] : [];
}

/** The tools that Qwen Code has declared in the results of its tool search, latest first. */
export function searchedTools(context: Pick<RequestContext, 'protocol' | 'request'>): Tool[] {
  if (!context.request.body.source.includes('parametersJsonSchema')) return [];
  return allRounds(context)
    .flat()
    .filter(({ call }) => call.name === SEARCH_TOOL)
    .flatMap(({ result }) => (result?.() ?? '').split('\n').flatMap(declaredIn))
    .reverse();
}

/**
 * Applies the rules to inner calls too, so that a dispatcher is no way around them. `declared` is the request's tools
 * before the rules took any away.
 */
export function withInnerCalls(rules: AppliedRules, declared: readonly Tool[]): AppliedRules {
  // Without a tool search, a dispatcher's unknown names may belong to some other system, which the rules do not mean.
  const hidesTools = declared.some(({ name }) => name === SEARCH_TOOL);

  function checkInner(choice: Choice, context: CheckContext) {
    const tools = [...declared, ...context.request.tools];
    const calls = choice.calls.map((call): Call => {
      const inner = innerCall(call, tools);
      return inner && (hidesTools || findTool(tools, inner)) ? inner : call;
    });
    if (calls.every((call, position) => call === choice.calls[position])) return [];
    return rules.check({ ...choice, calls }, context).flatMap((finding) => {
      if (finding.call === undefined) return finding;
      const outer = choice.calls[finding.call] as Call;
      return outer === calls[finding.call] ? finding : aboutOuterCall(outer, finding);
    });
  }

  return {
    ...rules,
    check(choice, context) {
      const outer = rules.check(choice, context);
      const flagged = new Set(outer.map(({ call }) => call));
      return [...outer, ...checkInner(choice, context).filter(({ call }) => !flagged.has(call))];
    },
  };
}
