// Resolves `$ref`, `$dynamicRef` and `$recursiveRef` within one document. Nothing is ever fetched.
import querystring from 'node:querystring';
import { LIMITS } from '../../core/limits.ts';
import { pointerKeys } from '../../util/json/pointer.ts';
import { asObject, asString, type Fields } from '../../util/json/value.ts';
import { countSteps, LimitError } from '../work.ts';
import { isSchema, type SchemaLocation, walkSchema } from './walk.ts';

export const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef'];

/** A schema resource: the root, or a subschema with its own `$id`. */
interface Resource extends SchemaLocation {
  uri: string;
  anchors: Map<string, SchemaLocation>;
  /** `$recursiveAnchor` is stored here under the empty name. */
  dynamicAnchors: Map<string, SchemaLocation>;
}

/** The dynamic scope: for each dynamic anchor's name, the outermost schema that declared it on the way here. */
export type Scope = ReadonlyMap<string, SchemaLocation>;

const NO_URI = 'schema:/';

const newResource = ({ schema, path }: SchemaLocation, uri: string): Resource => ({
  schema,
  path,
  uri,
  anchors: new Map(),
  dynamicAnchors: new Map(),
});

function split(reference: string, base: string): [uri: string | undefined, fragment: string] {
  const [address = '', ...fragment] = reference.split('#');
  const uri = address === '' ? base : URL.canParse(address, base) ? new URL(address, base).href : undefined;
  return [uri, querystring.unescape(fragment.join('#'))];
}

function follow({ schema, path }: SchemaLocation, pointer: string): SchemaLocation | undefined {
  let target = schema;
  for (const key of pointerKeys(pointer)) {
    target = typeof target === 'object' && target && Object.hasOwn(target, key) ? (target as Fields)[key] : undefined;
  }
  return isSchema(target) ? { schema: target, path: path + pointer } : undefined;
}

export class References {
  readonly #root: Resource;
  readonly #byUri = new Map<string, Resource>();
  readonly #byPath = new Map<string, Resource>();
  readonly #draft: number;

  constructor(document: unknown) {
    this.#draft = Number(/draft-0(\d)/.exec(asString(asObject(document).$schema) ?? '')?.[1] ?? 2020);
    this.#root = this.#add(newResource({ schema: document, path: '' }, NO_URI));
    for (const place of walkSchema(document)) {
      countSteps('textSteps', place.path.length);
      if (place.depth >= LIMITS.depth) throw new LimitError(`the schema is nested more than ${LIMITS.depth} deep`);
      this.#index(place);
    }
  }

  /** Up to draft 7, the keywords beside a `$ref` are ignored. */
  hidesSiblings(schema: Fields): boolean {
    return this.#draft <= 7 && typeof schema.$ref === 'string';
  }

  /** Returns `scope` with the dynamic anchors added that come into force at `path`. */
  enter(path: string, scope: Scope): Scope {
    const { dynamicAnchors } = this.#resourceAt(path);
    return [...dynamicAnchors.keys()].every((name) => scope.has(name)) ? scope : new Map([...dynamicAnchors, ...scope]);
  }

  resolve(keyword: string, reference: string, from: string, scope: Scope): SchemaLocation | undefined {
    const [uri, fragment] = split(reference, this.#resourceAt(from).uri);
    const resource = uri === undefined ? undefined : this.#byUri.get(uri);
    if (!resource) return undefined;
    if (keyword !== '$ref' && resource.dynamicAnchors.has(fragment) && scope.has(fragment)) return scope.get(fragment);
    if (!/^(\/|$)/.test(fragment)) return resource.anchors.get(fragment);
    // Some schema generators give a nested schema an `$id` and still point at the root's definitions, so the root is
    // tried too.
    return follow(resource, fragment) ?? (reference.startsWith('#') ? follow(this.#root, fragment) : undefined);
  }

  #add(resource: Resource): Resource {
    this.#byPath.set(resource.path, resource);
    if (!this.#byUri.has(resource.uri)) this.#byUri.set(resource.uri, resource);
    return resource;
  }

  #resourceAt(path: string): Resource {
    for (let at = path; ; at = at.slice(0, at.lastIndexOf('/'))) {
      const resource = this.#byPath.get(this.#byPath.size === 1 ? '' : at);
      if (resource) return resource;
    }
  }

  #index(place: SchemaLocation<Fields>): void {
    const { schema, path } = place;
    const hidden = path !== '' && this.hidesSiblings(schema);
    const id = hidden ? undefined : asString(schema.$id ?? (this.#draft <= 4 ? schema.id : undefined));
    let resource = this.#resourceAt(path);
    if (id) {
      const [uri, fragment] = split(id, resource.uri);
      if (uri && uri !== resource.uri) resource = this.#add(newResource(place, uri));
      if (fragment) resource.anchors.set(fragment, place);
    }
    for (const name of [schema.$anchor, schema.$dynamicAnchor])
      if (typeof name === 'string') resource.anchors.set(name, place);
    if (typeof schema.$dynamicAnchor === 'string') resource.dynamicAnchors.set(schema.$dynamicAnchor, place);
    if (schema.$recursiveAnchor === true && resource.path === path) resource.dynamicAnchors.set('', place);
  }
}
