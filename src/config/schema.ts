import configSchema from '../../schemas/config.schema.json' with { type: 'json' };
import { type Fields, isObject } from '../util/json/value.ts';

/** The keywords of schemas/config.schema.json that the code reads. */
export interface Shape {
  $ref?: string;
  description?: string;
  type?: string | string[];
  enum?: string[];
  default?: unknown;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | false;
  items?: Shape;
  /** The error message for a value that fails `pattern`. Editors show it too. */
  patternErrorMessage?: string;
}

interface RootShape extends Shape {
  properties: Record<string, Shape>;
  definitions: Record<string, Shape>;
}

/** The schema of the configuration file, which is the one source of every setting's name, type and default. */
export const SCHEMA = configSchema as unknown as RootShape;

function followRef(shape: Shape): Shape {
  const [, section, name = ''] = shape.$ref?.split('/') ?? [];
  if (!section) return shape;
  const target = (section === 'properties' ? SCHEMA.properties : SCHEMA.definitions)[name] as Shape;
  return { ...followRef(target), ...shape };
}

/** The shape of a member or an item, or undefined where the schema says nothing of it. */
export function shapeOf(parent: Shape | undefined, key: string): Shape | undefined {
  const { properties = {}, items, additionalProperties } = parent ?? {};
  const shape = Object.hasOwn(properties, key) ? properties[key] : (items ?? additionalProperties);
  return shape ? followRef(shape) : undefined;
}

export const allows = (shape: Shape | undefined, type: string): boolean => [shape?.type].flat().includes(type);

export interface Setting {
  keys: string[];
  shape: Shape;
}

/** Lists the settings under `parent`, each group before its members. It does not descend into lists or maps. */
export const settingsIn = (parent: Shape): Setting[] =>
  Object.keys(parent.properties ?? {})
    .filter((key) => key !== '$schema')
    .flatMap((key) => {
      const shape = shapeOf(parent, key) as Shape;
      return [{ keys: [key], shape }, ...settingsIn(shape).map((inner) => ({ ...inner, keys: [key, ...inner.keys] }))];
    });

/** Collects the default values. A group without its own default, such as `policy`, is left out and so stays off. */
export const defaultsOf = (parent: Shape): Fields =>
  Object.fromEntries(
    Object.entries(parent.properties ?? {})
      .filter(([, shape]) => shape.default !== undefined)
      .map(([key, shape]) => [key, isObject(shape.default) ? defaultsOf(shape) : structuredClone(shape.default)]),
  );

/** Turns `upstream.apiKey` into `upstream-api-key`, from which flags and environment variables take their names. */
export const dashed = (keys: readonly string[]): string => keys.join('-').replace(/[A-Z]/g, '-$&').toLowerCase();
