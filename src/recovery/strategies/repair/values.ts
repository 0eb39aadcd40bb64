import type { Tool } from '../../../core/tool.ts';
import type { Json } from '../../../util/json/json.ts';
import { pointerKeys } from '../../../util/json/pointer.ts';
import type { Violation } from '../../../validation/schema/violation.ts';
import { OMIT, type ValueStep } from './step.ts';

/** A tree of violations that mirrors the arguments: those of one value, and those of its members by key. */
interface ViolationTree {
  violations: Violation[];
  members?: Map<string, ViolationTree>;
}

/**
 * Sorts the violations into a tree, since looking up each pointer separately would take quadratic time in a long list.
 */
function toTree(violations: readonly Violation[]): ViolationTree {
  const root: ViolationTree = { violations: [] };
  for (const violation of violations) {
    let tree = root;
    for (const key of pointerKeys(violation.path)) {
      tree.members ??= new Map();
      const next = tree.members.get(key) ?? { violations: [] };
      tree.members.set(key, next);
      tree = next;
    }
    tree.violations.push(violation);
  }
  return root;
}

interface RepairContext {
  tool: Tool;
  steps: readonly ValueStep[];
  /** Collects the names of the steps that changed something. */
  used: Set<string>;
}

function repairValue(
  value: Json,
  { violations }: ViolationTree,
  canOmit: boolean,
  { tool, steps, used }: RepairContext,
) {
  for (const violation of violations) {
    for (const step of steps) {
      const repaired = step.apply(value, violation, tool);
      if (!repaired || (repaired === OMIT && !canOmit)) continue;
      used.add(step.name);
      return repaired;
    }
  }
  return undefined;
}

type Edit = [part: Json, value: Json];

/** Adds the edits inside `parent` to `edits`. They are all applied together, so that the text is copied only once. */
function collectEdits(parent: Json, { members }: ViolationTree, context: RepairContext, edits: Edit[]): void {
  if (!members) return;
  const first = edits.length;
  const omitted: [string, undefined][] = [];
  for (const { key, value } of parent.members()) {
    const tree = members.get(key);
    if (!tree) continue;
    const repaired = repairValue(value, tree, parent.kind === 'object', context);
    if (repaired === OMIT) omitted.push([key, undefined]);
    else if (repaired) edits.push([value, repaired]);
    else collectEdits(value, tree, context, edits);
  }
  if (omitted.length === 0) return;
  // Removing a member rewrites its whole object, so the edits inside that object are applied first.
  const edited = edits.length > first ? parent.replace(edits.splice(first)) : parent;
  edits.push([parent, edited.with(Object.fromEntries(omitted))]);
}

/** Applies the value steps to every refused value. Returns undefined if no step changed anything. */
export function repairValues(json: Json, violations: readonly Violation[], context: RepairContext): Json | undefined {
  const edits: Edit[] = [];
  collectEdits(json, toTree(violations), context, edits);
  return edits.length > 0 ? json.replace(edits) : undefined;
}
