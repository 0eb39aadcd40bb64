import type { ts as TS } from 'ts-morph';
import { ZOD_HOLDER_KEYS } from './zod-keys.ts';

/** A type with one of these properties is a Zod schema, a tool, or something of a framework that holds tools. */
const TELLING_KEYS = [
  ...['_zod', '_def', ...ZOD_HOLDER_KEYS],
  ...['function', 'functionDeclarations', 'toolSpec', 'parametersJsonSchema'],
  ...['lc_namespace', 'getTools', 'drawMermaid', 'handoffs', 'toolName', 'registerTool', 'setRequestHandler'],
];
const MAX_DEPTH = 4;

/** Whether an export of this type may hold a tool or a Zod schema, which only running the file can show. */
export function mayHoldTools(ts: typeof TS, checker: TS.TypeChecker, name: string, exported: TS.Type): boolean {
  function search(type: TS.Type, depth: number): boolean {
    if (type.flags & ts.TypeFlags.Any) return depth <= 1;
    if (type.isUnionOrIntersection()) return type.types.some((each) => search(each, depth));
    if (!(type.flags & ts.TypeFlags.Object)) return false;
    if (TELLING_KEYS.some((key) => type.getProperty(key))) return true;
    if (depth === MAX_DEPTH) return false;
    const item = type.getNumberIndexType() ?? type.getStringIndexType();
    if (item) return search(item, depth + 1);
    if (/^(Readonly)?(Map|Set)$/.test(type.getSymbol()?.name ?? ''))
      return checker.getTypeArguments(type as TS.TypeReference).some((each) => search(each, depth + 1));
    // The insides of a class or an interface, such as a database client, are not searched.
    const isNamed = (type.getSymbol()?.flags ?? 0) & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface);
    const members = type.getProperties().filter((member) => depth === 0 || !isNamed || member.name === 'tools');
    return members.some((member) => search(checker.getTypeOfSymbol(member), depth + 1));
  }
  // A loose type such as `unknown[]` says nothing, so the name counts too.
  return (/tools$/i.test(name) && (exported.flags & ts.TypeFlags.Object) !== 0) || search(exported, 0);
}
