import type { Skill } from '../../core/options.ts';
import type { ToolName } from '../../core/tool.ts';
import { isNamedBy } from './names.ts';

/**
 * Scripts in which every word begins after a space. Chinese and Thai use no spaces, and Arabic and Hebrew attach
 * prefixes.
 */
const SPACED = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\d]/u;

/**
 * Of a very long message only this much at each end is searched, since a question comes before or after a pasted
 * document.
 */
const END_LENGTH = 500_000;

/**
 * Folds case. Lower-casing, upper-casing and dropping the combining dot makes ß, ς, ı and İ equal to their other forms.
 */
const fold = (text: string) => text.normalize('NFKC').toLowerCase().toUpperCase().replaceAll('\u0307', '');

/** A keyword must begin a word, so that `stock` is found in "stocks" and `art` is not in "start". */
function patternOf(keyword: string): string {
  const folded = fold(keyword).trim();
  const literal = folded.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+');
  return SPACED.test(folded.charAt(0)) ? `(?<!${SPACED.source})${literal}` : literal;
}

const matchers = new WeakMap<Skill, RegExp>();

function matcherOf(skill: Skill): RegExp {
  const matcher = matchers.get(skill) ?? new RegExp(skill.keywords.map(patternOf).join('|'), 'u');
  matchers.set(skill, matcher);
  return matcher;
}

/** The first skill with a keyword in the text. */
export function pickSkill(skills: readonly Skill[], userText: string): Skill | undefined {
  const isLong = userText.length > 2 * END_LENGTH;
  const text = fold(isLong ? `${userText.slice(0, END_LENGTH)}\0${userText.slice(-END_LENGTH)}` : userText);
  return skills.find((skill) => matcherOf(skill).test(text));
}

export const covers = (skill: Skill | undefined, tool: ToolName): boolean =>
  !skill?.tools || isNamedBy(skill.tools, tool);
