import type { Policy, Skill } from '../../core/options.ts';
import type { ModelRequest } from '../../core/request.ts';
import { findTool, fullName, isRecommendable, type Tool } from '../../core/tool.ts';
import { aboutCall, type Check, forEachCall } from '../checks/context.ts';
import { unknownTool } from '../checks/unknown-tool.ts';
import { list } from '../schema/describe.ts';
import { isLooselyNamedBy } from './names.ts';
import { permits } from './policy.ts';
import { covers } from './skills.ts';

const alternatives = (offered: readonly Tool[]) =>
  offered.length > 0
    ? `the tools are ${list(offered.map(fullName))}; if none of them fits, answer in plain text`
    : 'answer in plain text';

/**
 * Refuses a call to a tool that the policy or the skill excludes. `asked` is the request with all its original tools.
 */
export const denyCalls =
  (asked: ModelRequest, policy: Policy | undefined, skill: Skill | undefined): Check =>
  (choice, { request }) =>
    forEachCall(choice, (call) => {
      const isPermitted = permits(policy, call);
      if (isPermitted && covers(skill, call)) return [];
      const mayExist =
        asked.moreToolsUpstream || findTool(asked.tools, call) || isLooselyNamedBy(policy?.deny ?? [], call);
      // A misspelt name is reported as unknown, not as denied. The rule still reports it, so that `ignore` cannot let
      // it through: the client may have an undeclared tool of that name.
      if (!mayExist) return [unknownTool(call, request)];
      const reason = isPermitted ? `not part of the skill ${skill?.name}` : 'not allowed here';
      return [
        aboutCall(
          call,
          'denied_tool',
          `this tool is ${reason}; ${alternatives(request.tools.filter(isRecommendable))}`,
        ),
      ];
    });
