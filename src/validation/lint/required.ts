import { asArray } from '../../util/json/value.ts';
import { show } from '../schema/describe.ts';
import { edgesOf, inPlaceEdges, type Node, reachableFrom, reversed } from '../schema/node.ts';
import { countSteps } from '../work.ts';
import { advice, error, type Lint } from './problem.ts';
import { MAX_SUGGESTIONS, suggestName } from './suggest.ts';

const declares = (node: Node, name: string): boolean =>
  node.mayDeclareMore ||
  node.properties?.has(name) ||
  edgesOf(node, 'patternProperties').some(({ pattern }) => pattern?.test(name));

/** Reports a required key that is not among the properties, since a model cannot know what value to give it. */
export const lintRequired: Lint = function* ({ nodes }) {
  const appliers = reversed(nodes, inPlaceEdges);
  /**
   * The nodes that describe the same object as this one: its parents through `allOf` and the like, and their
   * subschemas.
   */
  const relativesOf = (node: Node) => reachableFrom(reachableFrom([node], appliers), inPlaceEdges);
  let suggestions = 0;
  for (const node of nodes) {
    let relatives: Node[] | undefined;
    for (const [index, name] of asArray(node.asserts.required && node.schema.required).entries()) {
      if (typeof name !== 'string' || declares(node, name)) continue;
      // `additionalProperties: false` refuses a key even if another schema of the same object declares it.
      const isClosed = node.schema.additionalProperties === false;
      relatives ??= isClosed ? [node] : relativesOf(node);
      countSteps('schemaSteps', relatives.length);
      if (relatives.some((each) => declares(each, name))) continue;

      const hasProperties = relatives.some(({ properties }) => properties);
      const isMap = !hasProperties && edgesOf(node, 'additionalProperties').length > 0 && !isClosed;
      const near =
        suggestions++ < MAX_SUGGESTIONS &&
        suggestName(
          name,
          relatives.flatMap((each) => [...(each.properties?.keys() ?? [])]),
        );
      yield (isMap ? advice : error)(
        'required_not_property',
        `${node.path}/required/${index}`,
        `${show(name)} is required but is not a property${isClosed ? ', so no call can pass' : ''}`,
        near ? `write ${show(near)}` : 'add it to properties, or take it out of required',
      );
    }
  }
};
