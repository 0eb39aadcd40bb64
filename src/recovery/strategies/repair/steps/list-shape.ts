// Objects that stand where only a list is allowed.
import type { Tool } from '../../../../core/tool.ts';
import { Json } from '../../../../util/json/json.ts';
import { typesAllowed } from '../../../../validation/literals/read.ts';
import type { Violation } from '../../../../validation/schema/violation.ts';
import { declaresAnywhere } from '../declared.ts';
import { theOnly } from '../resolve-tool.ts';
import type { ValueStep } from '../step.ts';

const listOf = (item: Json): Json => Json.read(`[${item.text}]`);

function standsForList(value: Json, violation: Violation): boolean {
  const types = typesAllowed(violation);
  return value.kind === 'object' && types.includes('array') && !types.includes('object');
}

/** The object's only member, if the schema has no property of that name, so that the object only wraps it. */
function wrappedIn(object: Json, tool: Tool) {
  const member = theOnly(object.members());
  return member && !declaresAnywhere(tool, member.key) ? member : undefined;
}

/** Unwraps `{"item": [...]}`, which a server makes of a list in XML. A list of one item then has no brackets. */
export const itemWrapper: ValueStep = {
  name: 'item_wrapper',
  apply(value, violation, tool) {
    const member = standsForList(value, violation) ? wrappedIn(value, tool) : undefined;
    if (member?.key !== 'item') return undefined;
    return member.value.kind === 'array' ? member.value : listOf(member.value);
  },
};

/** Puts one object into a list, unless the object may itself be the list: empty, numbered, or wrapped around one. */
export const objectForList: ValueStep = {
  name: 'object_for_list',
  apply(value, violation, tool) {
    if (!standsForList(value, violation) || value.members().every(({ key }) => /^\d+$/.test(key))) return undefined;
    const member = wrappedIn(value, tool);
    return member?.key === 'item' || member?.value.kind === 'array' ? undefined : listOf(value);
  },
};
