/** The JSON Pointer of `key` inside the value at `parent`. */
export const childPointer = (parent: string, key: string | number): string =>
  `${parent}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;

export const pointerKeys = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));

/** The part of a parsed value at a JSON Pointer. */
export const valueAt = (root: unknown, pointer: string): unknown =>
  pointerKeys(pointer).reduce((parent, key) => Reflect.get(Object(parent), key), root);
