import { createRequire } from 'node:module';
import { type Fields, isObject } from '../util/json/value.ts';

/** What the code reads of a piece of schemas/config.schema.json. */
export interface Shape {
  $ref?: string;
  description?: string;
  type?: string | string[];
  enum?: string[];
  default?: unknown;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | false;
  items?: Shape;
  /** What `pattern` asks, in words. Editors show it too. */
  patternErrorMessage?: string;
}

export const SCHEMA: Shape & {
  properties: Record<string, Shape>;
  definitions: Record<string, Shape>;
} = createRequire(import.meta.url)('../../schemas/config.schema.json');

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

/** Every setting that keys alone lead to from `parent`, each group before its members. */
export const settingsIn = (parent: Shape): Setting[] =>
  Object.keys(parent.properties ?? {})
    .filter((key) => key !== '$schema')
    .flatMap((key) => {
      const shape = shapeOf(parent, key) as Shape;
      return [{ keys: [key], shape }, ...settingsIn(shape).map((inner) => ({ ...inner, keys: [key, ...inner.keys] }))];
    });

/** A group with no default of its own, such as `policy`, stays off. */
export const defaultsOf = (parent: Shape): Fields =>
  Object.fromEntries(
    Object.entries(parent.properties ?? {})
      .filter(([, shape]) => shape.default !== undefined)
      .map(([key, shape]) => [key, isObject(shape.default) ? defaultsOf(shape) : structuredClone(shape.default)]),
  );

/** `upstream.apiKey` as `upstream-api-key`, from which flags and variables take their names. */
export const dashed = (keys: readonly string[]): string => keys.join('-').replace(/[A-Z]/g, '-$&').toLowerCase();
