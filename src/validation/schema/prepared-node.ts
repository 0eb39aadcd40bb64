import { BigNumber } from '../../util/json/big-number.ts';
import { isContainer } from '../../util/json/value.ts';
import { countSteps } from '../work.ts';
import { type CompiledNode, compileNode } from './ajv-compile.ts';
import { memberOf } from './equality.ts';
import { measure } from './measure.ts';
import { allEdges, inPlaceEdges, type Node } from './node.ts';

/** What is needed to validate against a node. It is built when the first value reaches that node. */
interface PreparedNode {
  check: CompiledNode;
  context: Parameters<CompiledNode>[1];
  isAllowed: (value: unknown) => boolean;
  /** How many names the node requires, each of which is looked up in every object. */
  names: number;
  /** Whether the node goes through a value's members or characters. */
  readsMembers: boolean;
  readsCharacters: boolean;
  /** Whether its `enum` has an array or object, so that a whole value must be read to compare it. */
  listsContainers: boolean;
}

const preparedNodes = new WeakMap<Node, PreparedNode>();

export function prepare(node: Node): PreparedNode {
  const known = preparedNodes.get(node);
  if (known) return known;
  const { asserts, edges } = node;
  const lists = [asserts.required, ...Object.values(asserts.dependentRequired ?? {}), edges.dependentSchemas];
  const prepared: PreparedNode = {
    check: compileNode(node),
    context: { rootData: asserts },
    isAllowed: asserts.enum ? memberOf(asserts.enum) : () => true,
    names: lists.reduce((sum, list) => sum + (list?.length ?? 0), 0),
    readsMembers:
      allEdges(node).length > inPlaceEdges(node).length || 'minProperties' in asserts || 'maxProperties' in asserts,
    readsCharacters: 'minLength' in asserts || 'maxLength' in asserts,
    listsContainers: asserts.enum?.some(isContainer) ?? false,
  };
  preparedNodes.set(node, prepared);
  return prepared;
}

/** Counts the work of a keyword that reads everything inside a value. */
export function countWholeValue(value: unknown): void {
  const { values, characters } = measure(value);
  countSteps('schemaSteps', values);
  countSteps('textSteps', characters);
}

export function countVisit({ names, readsMembers, readsCharacters }: PreparedNode, value: unknown): void {
  const hasMembers = readsMembers && isContainer(value);
  const members = hasMembers ? (Array.isArray(value) ? value : Object.keys(value)).length : 0;
  countSteps('schemaSteps', 1 + names + members);
  if (value instanceof BigNumber) countSteps('textSteps', value.text.length);
  else if (readsCharacters && typeof value === 'string') countSteps('textSteps', value.length);
}
