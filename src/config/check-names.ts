import { FAULTS, isIgnorable } from '../core/fault.ts';
import { REPAIR_STEPS } from '../recovery/strategies/repair/repair.ts';
import { matchesGlob } from '../util/glob.ts';
import { didYouMean } from '../util/text/similarity.ts';
import type { Layers } from './layer.ts';
import type { ProfileInput } from './settings.ts';

function checkIgnore({ ignore = [] }: ProfileInput, pointer: string, layers: Layers): void {
  for (const [index, { code = '*' }] of ignore.entries()) {
    const matches = Object.keys(FAULTS).filter((known) => matchesGlob(code, known));
    if (matches.some((match) => isIgnorable({ code: match }))) continue;
    const problem =
      matches.length > 0
        ? `names ${matches.join(' and ')}, which cannot be ignored`
        : `names no fault; did you mean ${didYouMean(code, Object.keys(FAULTS))}?`;
    throw layers.error(`${pointer}/ignore/${index}/code`, problem);
  }
}

function checkSkipRepairs({ skipRepairs = [] }: ProfileInput, pointer: string, layers: Layers): void {
  const steps = REPAIR_STEPS.map(({ name }) => name);
  for (const [index, name] of skipRepairs.entries()) {
    if (!steps.includes(name))
      throw layers.error(
        `${pointer}/skipRepairs/${index}`,
        `names no repair step; did you mean ${didYouMean(name, steps)}?`,
      );
  }
}

/** Refuses a fault code or a repair step, in the settings at `pointer`, that does not exist or cannot be ignored. */
export function checkNames(input: ProfileInput, pointer: string, layers: Layers): void {
  checkIgnore(input, pointer, layers);
  checkSkipRepairs(input, pointer, layers);
}
