import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { InputError } from '../util/input-error.ts';
import { valueAt } from '../util/json/pointer.ts';
import { type Fields, isObject } from '../util/json/value.ts';
import { allows, defaultsOf, SCHEMA, type Shape, shapeOf } from './schema.ts';
import { settingName, validatorFor } from './validate.ts';

/** Settings from one source: the file, a variable, a flag, or code. */
export interface Layer {
  values: Fields;
  /** What its paths are relative to, if not the working directory. */
  folder?: string;
  /** Where a person finds the setting at a JSON Pointer, such as `callsieve.yaml:12` or `--port`. */
  place(pointer: string): string;
}

/** The keys of `policy.allow` and `skills[].tools`. */
const PERMITTING = ['allow', 'tools'];

/**
 * Expands shorthands, and drops keys without a value, which YAML gives when all the lines under a key are commented
 * out. An empty list of what is permitted is left for validation to refuse, since dropping it would permit everything.
 */
function normalise(value: unknown, shape: Shape | undefined): unknown {
  if (Array.isArray(value)) return value.map((item) => normalise(item, shape?.items));
  if (typeof value === 'string' && shape?.properties && allows(shape, 'string'))
    return { [Object.keys(shape.properties)[0] as string]: value };
  if (!isObject(value) || !shape) return value;
  const members = Object.entries(value).flatMap(([key, member]) => {
    const isUnset = member === null && Object.hasOwn(shape.properties ?? {}, key) && !PERMITTING.includes(key);
    if (member === undefined || isUnset) return [];
    return [[key, normalise(member, shapeOf(shape, key))]];
  });
  return Object.fromEntries(members);
}

/** Merges `over` into `under`. Groups are merged key by key, while a list or a single value is replaced whole. */
export function overlay(under: object, over: object): Fields {
  const merged = new Map(Object.entries(under));
  for (const [key, value] of Object.entries(over)) {
    const old = merged.get(key);
    merged.set(key, isObject(old) && isObject(value) ? overlay(old, value) : value);
  }
  return Object.fromEntries(merged);
}

const sets = ({ values }: Layer, pointer: string): boolean => valueAt(values, pointer) !== undefined;

/** Merges layers, with later ones overriding earlier ones, and remembers which layer each setting came from. */
export class Layers {
  /** The merged settings, validated and with the defaults filled in. */
  readonly values: Fields;
  readonly #layers: Layer[];
  readonly #files?: Set<string>;

  /** `files` collects the paths that `fileToRead` gives. */
  constructor(layers: readonly Layer[], files?: Set<string>) {
    this.#files = files;
    this.#layers = layers.map((layer) => ({ ...layer, values: normalise(layer.values, SCHEMA) as Fields }));
    const validate = validatorFor(layers.flatMap(({ values }) => Object.keys(values)));
    const problems = this.#layers.flatMap(({ values, place }) =>
      validate(values).map(({ pointer, message }) => `${place(pointer)}: ${message}`),
    );
    if (problems.length > 0) throw new InputError(problems.join('\n'));
    this.values = this.#layers.reduce((merged, { values }) => overlay(merged, values), defaultsOf(SCHEMA));
  }

  #source(pointer: string): Layer | undefined {
    return this.#layers.findLast((layer) => sets(layer, pointer));
  }

  /** Whether a layer sets the setting at `pointer`. A default does not count. */
  has(pointer: string): boolean {
    return this.#source(pointer) !== undefined;
  }

  /** An error that names the setting at `pointer` and where it was set. `problem` continues the sentence. */
  error(pointer: string, problem: string): InputError {
    const place = this.#source(pointer)?.place(pointer);
    return new InputError(`${place ? `${place}: ` : ''}${settingName(pointer)} ${problem}`);
  }

  /** The absolute form of `path`, which the setting at `pointer` holds. */
  path(pointer: string, path: string): string {
    return resolve(this.#source(pointer)?.folder ?? '', path.replace(/^~(?=[\\/])/, homedir));
  }

  /** The same for a file or folder whose content becomes part of the settings. */
  fileToRead(pointer: string, path: string): string {
    const absolute = this.path(pointer, path);
    this.#files?.add(absolute);
    return absolute;
  }
}
