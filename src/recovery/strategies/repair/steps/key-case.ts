import { foldName } from '../../../../util/text/similarity.ts';
import { readJson } from '../../../../validation/literals/read.ts';
import { declares, propertiesOf } from '../declared.ts';
import { theOnly } from '../resolve-tool.ts';
import type { TextStep } from '../step.ts';

/**
 * Renames `copyTo` or `Copy_To` to the declared `copy_to`. If both were given, the key is then repeated and the call
 * refused.
 */
export const keyCase: TextStep = {
  name: 'key_case',
  apply(text, tool) {
    const properties = propertiesOf(tool);
    const members = readJson(text)?.members() ?? [];
    if (members.every(({ key }) => Object.hasOwn(properties, key))) return undefined;

    const byFolded = new Map<string, string[]>();
    for (const name of Object.keys(properties))
      byFolded.set(foldName(name), [...(byFolded.get(foldName(name)) ?? []), name]);
    const names = members.map(({ key }) => {
      const name = theOnly(byFolded.get(foldName(key)) ?? []);
      return name === undefined || declares(tool, key) ? key : name;
    });
    if (members.every(({ key }, index) => key === names[index])) return undefined;
    return `{${members.map(({ value }, index) => `${JSON.stringify(names[index])}:${value.text}`).join(',')}}`;
  },
};
