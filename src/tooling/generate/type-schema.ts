import type { ts as TS } from 'ts-morph';
import type { Fields } from '../../util/json/value.ts';
import { joinSchemas } from './join-schemas.ts';
import { annotationsOf } from './type-annotations.ts';

/** Only a generic type that grows as it recurses goes this deep. */
const MAX_DEPTH = 64;

/** Thrown for a type that JSON cannot represent. The message names the argument. */
export class NotJsonError extends Error {}

/** Converts types to JSON Schema. It asks the type checker, which resolves inferred, mapped and conditional types. */
export class TypeSchemas {
  /** The recursive types met so far, which the root schema must hold as its `$defs`. */
  readonly definitions: Fields = {};
  readonly #names = new Map<TS.Type, string>();
  readonly #inProgress = new Set<TS.Type>();
  readonly #ts: typeof TS;
  readonly #checker: TS.TypeChecker;

  constructor(ts: typeof TS, checker: TS.TypeChecker) {
    this.#ts = ts;
    this.#checker = checker;
  }

  /** An object schema for a function's parameters or a type's properties. */
  ofMembers(members: readonly TS.Symbol[], path: string): { type: 'object'; properties: Fields } & Fields {
    const properties: [string, Fields][] = [];
    const required: string[] = [];
    for (const member of members) {
      const type = this.#checker.getTypeOfSymbol(member);
      const isOptional = this.#isOptional(member, type);
      const annotations = annotationsOf(this.#ts, this.#checker, member);
      try {
        properties.push([member.name, annotations(this.#of(type, `${path}/${member.name}`))]);
        if (!isOptional) required.push(member.name);
      } catch (error) {
        // A model cannot send a callback or a signal, so an optional one is left out of the schema.
        if (!(isOptional && error instanceof NotJsonError)) throw error;
      }
    }
    const requiredKeyword = required.length > 0 && { required };
    return {
      type: 'object',
      properties: Object.fromEntries(properties),
      ...requiredKeyword,
      additionalProperties: false,
    };
  }

  /** The schema of a type that is all of a function's arguments, or undefined if it is no object with named keys. */
  ofArguments(type: TS.Type): Fields | undefined {
    const whole = this.#checker.getNonNullableType(type);
    const branches = whole.isUnion() ? whole.types : [whole];
    if (!branches.every((each) => this.#isRecord(each) && each.getProperties().length > 0)) return undefined;
    const schemas = branches.map((each) => this.#ofRecord(each, ''));
    return schemas.length === 1 ? schemas[0] : { type: 'object', anyOf: schemas };
  }

  #isOptional(member: TS.Symbol, type: TS.Type): boolean {
    const { valueDeclaration: declared, flags } = member;
    if (declared && this.#ts.isParameter(declared) && (declared.initializer || declared.dotDotDotToken)) return true;
    const mayBeUndefined = type.isUnion() && type.types.some((each) => each.flags & this.#ts.TypeFlags.Undefined);
    const isMarked = declared && this.#ts.isParameter(declared) && declared.questionToken !== undefined;
    return mayBeUndefined || isMarked || (flags & this.#ts.SymbolFlags.Optional) !== 0;
  }

  #isRecord(type: TS.Type): boolean {
    if (type.isIntersection()) return type.types.every((each) => this.#isRecord(each));
    const isObject = (type.flags & (this.#ts.TypeFlags.Object | this.#ts.TypeFlags.NonPrimitive)) !== 0;
    const hasMethods = () => type.getProperties().some(({ flags }) => flags & this.#ts.SymbolFlags.Method);
    const isCallable = type.getCallSignatures().length + type.getConstructSignatures().length > 0;
    return isObject && !isCallable && !this.#checker.isArrayLikeType(type) && !hasMethods();
  }

  /** Gives the schema inline, or a `$ref` to it if the type is recursive. */
  #of(type: TS.Type, path: string): Fields {
    if (this.#inProgress.size > MAX_DEPTH)
      throw new RangeError(`the type of ${path.split('/', 2).join('/')} never ends`);
    const isNameless = !type.aliasSymbol && (type.isUnion() || this.#checker.isArrayType(type));
    if (this.#inProgress.has(type) && !isNameless && !this.#names.has(type)) {
      const name = (type.aliasSymbol ?? type.getSymbol())?.name.replace(/\W|^_+/g, '') || 'type';
      this.#names.set(type, [...this.#names.values()].includes(name) ? `${name}${this.#names.size}` : name);
    }
    if (!this.#names.has(type)) {
      this.#inProgress.add(type);
      try {
        const schema = this.#convert(type, path);
        const name = this.#names.get(type);
        if (name === undefined) return schema;
        this.definitions[name] = schema;
      } catch (error) {
        this.#names.delete(type);
        throw error;
      } finally {
        this.#inProgress.delete(type);
      }
    }
    return { $ref: `#/$defs/${this.#names.get(type)}` };
  }

  #convert(type: TS.Type, path: string): Fields {
    const { TypeFlags } = this.#ts;
    const checker = this.#checker;
    // The compiler reads a name that it cannot find as `any`, which would let every value through.
    if (type.flags & TypeFlags.Any && type !== checker.getAnyType())
      throw new RangeError(`the type of ${path} cannot be found; is its import installed?`);
    if (type.flags & (TypeFlags.Any | TypeFlags.Unknown)) return {};
    if (type.isUnion()) return this.#ofUnion(type.types, path);
    if (type.isStringLiteral() || type.isNumberLiteral()) return { type: typeof type.value, enum: [type.value] };
    if (type.flags & TypeFlags.BooleanLiteral)
      return { type: 'boolean', enum: [checker.typeToString(type) === 'true'] };
    if (type.flags & TypeFlags.TemplateLiteral) return { type: 'string', pattern: templatePattern(type) };
    if (type.flags & TypeFlags.StringLike) return { type: 'string' };
    if (type.flags & TypeFlags.NumberLike) return { type: 'number' };
    if (type.flags & TypeFlags.BigIntLike) return { type: 'integer' };
    if (type.flags & TypeFlags.Null) return { type: 'null' };
    if (type.flags & TypeFlags.TypeParameter)
      return this.#of(checker.getBaseConstraintOfType(type) ?? checker.getAnyType(), path);
    if (checker.isTupleType(type)) return this.#ofTuple(type as TS.TupleTypeReference, path);
    const item = checker.isArrayLikeType(type) ? type.getNumberIndexType() : undefined;
    if (item) return { type: 'array', items: this.#of(item, `${path}/0`) };
    if (this.#isRecord(type)) return this.#ofRecord(type, path);
    if (type.getSymbol()?.name === 'Date') return { type: 'string', format: 'date-time' };
    // A brand, as in `string & { __brand: 'Id' }`, leaves the value as it is.
    const unbranded = type.isIntersection() ? type.types.find((each) => !this.#isRecord(each)) : undefined;
    if (unbranded) return this.#of(unbranded, path);
    throw new NotJsonError(`${path} has the type ${checker.typeToString(type)}, which JSON cannot hold`);
  }

  #ofRecord(type: TS.Type, path: string): Fields {
    const schema = this.ofMembers(type.getProperties(), path);
    const extra = type.getStringIndexType() ?? type.getNumberIndexType();
    if (extra) return { ...schema, additionalProperties: this.#of(extra, `${path}/*`) };
    return type.flags & this.#ts.TypeFlags.NonPrimitive ? { type: 'object' } : schema;
  }

  #ofTuple(type: TS.TupleTypeReference, path: string): Fields {
    const { minLength, fixedLength } = type.target;
    const items = this.#checker.getTypeArguments(type).map((each, index) => this.#of(each, `${path}/${index}`));
    const rest =
      items.length > fixedLength ? { items: joinSchemas(items.slice(fixedLength)) } : { maxItems: fixedLength };
    const fixed = fixedLength > 0 && { prefixItems: items.slice(0, fixedLength) };
    return { type: 'array', ...fixed, minItems: minLength, ...rest };
  }

  #ofUnion(types: readonly TS.Type[], path: string): Fields {
    const present = types.filter(({ flags }) => !(flags & this.#ts.TypeFlags.VoidLike));
    return joinSchemas(present.map((each) => this.#of(each, path)));
  }
}

const templatePattern = (type: TS.Type): string =>
  `^${(type as TS.TemplateLiteralType).texts.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('[\\s\\S]*')}$`;
