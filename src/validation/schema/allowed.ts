// Works out which types and values a node allows from the schema alone, without validating any value.
import { equalityKey, memberOf } from './equality.ts';
import { type Applicator, conjuncts, edgesOf, memberEdges, type Node } from './node.ts';
import { includesType, JSON_TYPES, type JsonType, typeOf } from './types.ts';

export interface Allowed {
  types: readonly JsonType[];
  /** Present when the schema lists its values, as `enum` and `const` do. */
  values?: readonly unknown[];
}

const ANYTHING: Allowed = { types: JSON_TYPES };
const ONLY_NULL: Allowed = { types: ['null'], values: [null] };

const known = new WeakMap<Node, Allowed>();

function intersect(a: Allowed, b: Allowed): Allowed {
  if (a === ANYTHING || b === ANYTHING) return a === ANYTHING ? b : a;
  const types = [...new Set([...b.types, ...a.types])].filter(
    (type) => includesType(a.types, type) && includesType(b.types, type),
  );
  const values = a.values && b.values ? a.values.filter(memberOf(b.values)) : (a.values ?? b.values);
  return { types, values: values?.filter((value) => includesType(types, typeOf(value))) };
}

export function anyOf(options: readonly Allowed[]): Allowed {
  const types = [...new Set(options.flatMap((option) => option.types))];
  if (!options.every((option) => option.values)) return { types };
  const values = options.flatMap((option) => option.values ?? []);
  return { types, values: [...new Map(values.map((value) => [equalityKey(value), value])).values()] };
}

function asserted({ asserts: { type, enum: values } }: Node): Allowed {
  const byType = type?.join() === 'null' ? ONLY_NULL : type ? { types: type } : ANYTHING;
  return values ? intersect(byType, { types: [...new Set(values.map(typeOf))], values }) : byType;
}

export function allowedBy(node: Node): Allowed {
  const seen = known.get(node);
  if (seen) return seen;
  const under = (keyword: Applicator) => edgesOf(node, keyword).map((edge) => allowedBy(edge.node));
  const unions = [under('anyOf'), under('oneOf')].filter((branches) => branches.length > 0);
  const strictly = [...under('allOf'), ...unions.map(anyOf)].reduce(intersect, asserted(node));
  const allowed = node.nullable && strictly !== ANYTHING ? anyOf([strictly, ONLY_NULL]) : strictly;
  known.set(node, allowed);
  return allowed;
}

export const allowsAnyType = ({ types }: Allowed): boolean => JSON_TYPES.every((type) => includesType(types, type));

/** What one property of the node's value may be. Union branches that do not describe the property are left out. */
export function allowedFor(node: Node, name: string): Allowed {
  const own = (each: Node) => memberEdges(each, name).map((edge) => allowedBy(edge.node));
  const describing = new Map<Node, Allowed>();
  const visit = (each: Node): Allowed => {
    const seen = describing.get(each);
    if (seen) return seen;
    const parts = conjuncts(each);
    const unions = parts
      .flatMap((part) => [edgesOf(part, 'anyOf'), edgesOf(part, 'oneOf')])
      .map((branches) => branches.map((edge) => visit(edge.node)).filter((allowed) => allowed !== ANYTHING))
      .filter((options) => options.length > 0);
    const allowed = [...parts.flatMap(own), ...unions.map(anyOf)].reduce(intersect, ANYTHING);
    describing.set(each, allowed);
    return allowed;
  };
  return visit(node);
}
