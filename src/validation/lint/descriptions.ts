import { asObject, asString, isObject } from '../../util/json/value.ts';
import { conjuncts, type Node } from '../schema/node.ts';
import { advice, type Lint } from './problem.ts';
import { declaredProperties } from './types.ts';

const isDescribed = ({ schema }: Node) => Boolean(asString(asObject(schema).description)?.trim());

export const lintDescriptions: Lint = function* ({ nodes }) {
  for (const { path, node } of nodes.flatMap(declaredProperties)) {
    // A property with only one possible value needs no description.
    if (isObject(node.schema) && node.asserts.enum?.length !== 1 && !conjuncts(node).some(isDescribed))
      yield advice(
        'missing_description',
        path,
        'the property has no description',
        'say what it means, with its unit or an example',
      );
  }
};
