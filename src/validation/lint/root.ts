import { allowedBy, allowsAnyType } from '../schema/allowed.ts';
import { nameTypes } from '../schema/describe.ts';
import { advice, error, type Lint } from './problem.ts';

const WRAP = 'write {"type": "object", "properties": {...}} with one property for each argument';

/** Arguments are always one object, and servers require the top level of the schema to say so. */
export const lintRoot: Lint = function* ({ schema, root }) {
  const allowed = allowedBy(root);
  const { type } = root.asserts;
  if (Object.keys(schema).length === 0)
    yield advice('root_not_object', '', 'it is empty, which Anthropic refuses', WRAP);
  else if (type ? !type.includes('object') : allowsAnyType(allowed) && !('properties' in schema)) {
    const what = type
      ? `it describes ${nameTypes(type)}, but arguments are an object`
      : 'it does not describe an object';
    yield error('root_not_object', '', what, WRAP);
  } else if (!('type' in schema))
    yield error('root_not_object', '', 'it has no type, which servers refuse', 'add "type": "object"');

  for (const keyword of ['anyOf', 'oneOf', 'allOf'].filter((each) => each in schema)) {
    const what = `some servers refuse ${keyword} at the top level`;
    yield advice('root_union', `/${keyword}`, what, 'move it into a property, or make a tool of each branch');
  }
};
