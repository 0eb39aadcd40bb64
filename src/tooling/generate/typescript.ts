import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type * as Morph from 'ts-morph';
import type { ts as TS } from 'ts-morph';
import { errorOnLine } from '../../util/files/record.ts';
import { InputError } from '../../util/input-error.ts';
import { asObject, type Fields, isObject } from '../../util/json/value.ts';
import type { Candidate, GeneratedTool } from './candidate.ts';
import { fromModule } from './javascript.ts';
import { mayHoldTools } from './may-hold-tools.ts';
import { loadOptional } from './optional-dependency.ts';
import { descriptionOf, literalDefault } from './type-annotations.ts';
import { NotJsonError, TypeSchemas } from './type-schema.ts';

/** A project with the settings of the nearest tsconfig.json, which says how imports resolve. */
function projectOf({ Project, ts }: typeof Morph, file: string): Morph.Project {
  const tsConfigFilePath = ts.findConfigFile(dirname(resolve(file)), existsSync);
  // Without strictNullChecks, `string | null` would read as `string`.
  const compilerOptions = { strictNullChecks: true, ...(!tsConfigFilePath && { module: ts.ModuleKind.Preserve }) };
  try {
    return new Project({ tsConfigFilePath, skipAddingFilesFromTsConfig: true, compilerOptions });
  } catch (error) {
    throw new InputError(`${tsConfigFilePath}: ${(error as Error).message}`);
  }
}

/** TypeScript 7 has no stable JavaScript API, so the compiler is the one that ts-morph bundles. */
function compile(file: string): { ts: typeof TS; checker: TS.TypeChecker; source: TS.SourceFile } {
  const morph = loadOptional<typeof Morph>('ts-morph', file);
  const { ts } = morph;
  const project = projectOf(morph, file);
  const path = project.addSourceFileAtPath(file).getFilePath();
  const program = project.getProgram().compilerObject;
  const source = program.getSourceFile(path) as TS.SourceFile;
  const [broken] = program.getSyntacticDiagnostics(source);
  if (broken) {
    const { line } = source.getLineAndCharacterOfPosition(broken.start);
    throw errorOnLine(file, line + 1, ts.flattenDiagnosticMessageText(broken.messageText, ' '));
  }
  return { ts, checker: program.getTypeChecker(), source };
}

/** Each parameter is one argument, unless the only parameter is an object or the first one is destructured. */
function argumentsSchema(ts: typeof TS, checker: TS.TypeChecker, { parameters }: TS.Signature): Fields {
  const schemas = new TypeSchemas(ts, checker);
  const [first] = parameters;
  const declared = first?.valueDeclaration;
  const pattern = declared && ts.isParameter(declared) && ts.isObjectBindingPattern(declared.name) && declared.name;
  const whole = first && (pattern || parameters.length === 1) && schemas.ofArguments(checker.getTypeOfSymbol(first));
  const nameless = parameters.findIndex(({ name }) => /^__\d+$/.test(name));
  if (!whole && nameless >= 0) throw new RangeError(`parameter ${nameless + 1} needs a name and a type`);

  const schema = whole || schemas.ofMembers(parameters, '');
  for (const { name, propertyName = name, initializer } of pattern ? pattern.elements : []) {
    const property = asObject(schema.properties)[propertyName.getText()];
    if (isObject(property)) Object.assign(property, literalDefault(ts, initializer));
  }
  return Object.keys(schemas.definitions).length > 0 ? { ...schema, $defs: schemas.definitions } : schema;
}

/** The exported functions of a TypeScript file, and its tool objects and Zod schemas. It is run only if it may have those. */
export async function fromTypeScript(file: string): Promise<Candidate[]> {
  const { ts, checker, source } = compile(file);

  function generate(name: string, symbol: TS.Symbol, signatures: readonly TS.Signature[]): GeneratedTool {
    try {
      const [signature] = signatures;
      if (!signature || signatures.length > 1) throw new RangeError('it has overloads, and a tool has one signature');
      const description = descriptionOf(ts, checker, symbol) || descriptionOf(ts, checker, signature) || undefined;
      return { name, description, schema: argumentsSchema(ts, checker, signature) };
    } catch (error) {
      if (!(error instanceof RangeError || error instanceof NotJsonError)) throw error;
      throw new InputError(`${file}: ${name}: ${error.message}`);
    }
  }

  const module = checker.getSymbolAtLocation(source);
  const candidates: Candidate[] = [];
  let mustRun = false;
  for (const exported of module ? checker.getExportsOfModule(module) : []) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    if (symbol.flags & ts.SymbolFlags.Class)
      mustRun ||= !!checker.getDeclaredTypeOfSymbol(symbol).getProperty('lc_namespace');
    if (!(symbol.flags & ts.SymbolFlags.Value) || symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Enum)) continue;
    const type = checker.getTypeOfSymbol(symbol);
    const signatures = type.getCallSignatures();
    const ownName = ts.getNameOfDeclaration(symbol.valueDeclaration)?.getText();
    const name = exported.name === 'default' ? (ownName ?? exported.name) : exported.name;
    const skipReason = symbol.getJsDocTags(checker).some((tag) => tag.name === 'internal')
      ? 'it is @internal'
      : undefined;
    if (signatures.length > 0)
      candidates.push({ name, skipReason, generate: () => generate(name, symbol, signatures) });
    else mustRun ||= mayHoldTools(ts, checker, name, type);
  }
  return mustRun ? [...candidates, ...(await fromModule(file))] : candidates;
}
