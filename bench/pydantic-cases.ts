// Rewrites the built-in cases with schemas as pydantic writes them, for measuring `fitSchemas`. See docs/measurements.md.
// Usage: npx tsx bench/pydantic-cases.ts > cases.jsonl
import { GOLD_CASES } from '../src/tooling/eval/cases.ts';
import { readRecords } from '../src/util/files/read.ts';
import { asArray, asObject, type Fields } from '../src/util/json/value.ts';

const titleOf = (name: string) => name.replace(/(?:^|_)(\w)/g, (_, letter: string) => letter.toUpperCase());

/** pydantic gives each nested model and each Enum a definition of its own, and writes an optional field as a union. */
function asPydantic(schema: Fields, name: string, definitions: Fields, isRoot = false): Fields {
  const { description, ...own } = schema;
  if (own.items) own.items = asPydantic(asObject(own.items), `${name}_item`, definitions);
  if (own.properties) {
    const fields = Object.entries(asObject(own.properties)).map(([key, property]) => {
      const { description: about, ...field } = asPydantic(asObject(property), key, definitions);
      const typed = asArray(own.required).includes(key) ? field : { anyOf: [field, { type: 'null' }], default: null };
      return [key, { ...typed, description: about, title: field.$ref ? undefined : titleOf(key) }];
    });
    own.properties = Object.fromEntries(fields);
  }
  if (isRoot || !(own.properties || own.enum)) return { ...own, description };
  definitions[titleOf(name)] = { ...own, title: titleOf(name) };
  return { $ref: `#/$defs/${titleOf(name)}`, description };
}

for (const { value } of await readRecords(GOLD_CASES)) {
  const suite = asObject(value);
  const tools = asArray(suite.tools)
    .map(asObject)
    .map((tool) => {
      const $defs: Fields = {};
      const parameters = asPydantic(asObject(tool.parameters), `${tool.name}`, $defs, true);
      return { ...tool, parameters: Object.keys($defs).length > 0 ? { $defs, ...parameters } : parameters };
    });
  const cases = asArray(suite.cases).filter((each) => asObject(each).expect !== 'none');
  console.log(JSON.stringify({ ...suite, tools, cases }));
}
