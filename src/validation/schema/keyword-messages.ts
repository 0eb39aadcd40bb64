import { asObject } from '../../util/json/value.ts';
import { clip } from '../../util/text/clip.ts';
import { formatCount, plural } from '../../util/text/plural.ts';
import { allowedBy } from './allowed.ts';
import { NUMBER_LIMITS, type NumberLimit } from './arithmetic.ts';
import { describe, list, show } from './describe.ts';
import { findRepeat } from './equality.ts';
import { FORMAT_EXAMPLES } from './formats.ts';
import { conjuncts, edgesOf, type Node } from './node.ts';
import { expectation } from './violation.ts';

/** The two variable parts of the message "<path> must <requirement>, got <got>". */
type KeywordRequirement = [requirement: string, got?: string];

const PATTERN_LENGTH = 200;

function characters(text: string): number {
  let count = 0;
  for (const _character of text) count++;
  return count;
}

/** Names every limit on the number, not only the broken one, so that the model's next try does not break another. */
function numberRequirement({ asserts }: Node): string {
  const limits = Object.entries(NUMBER_LIMITS).filter(([keyword]) => keyword in asserts);
  return `be ${limits.map(([keyword, { words }]) => `${words} ${show(asserts[keyword as NumberLimit])}`).join(' and ')}`;
}

function range(min: number | undefined, max: number | undefined, noun: string, nouns?: string): string {
  if (max === undefined) return `at least ${plural(min ?? 0, noun, nouns)}`;
  return `${min === max ? 'exactly' : min ? `${formatCount(min)} to` : 'at most'} ${plural(max, noun, nouns)}`;
}

/** Describes a subschema in a few words, or quotes its start if it has more than a type or a list of values. */
function summary(node: Node): string {
  const { values } = allowedBy(node);
  const isPlain = values || (Object.keys(node.asserts).join() === 'type' && Object.keys(node.edges).length === 0);
  return (
    (isPlain && expectation(allowedBy(node))) || `a match for ${show(conjuncts(node).at(-1)?.schema, PATTERN_LENGTH)}`
  );
}

function negation(node: Node, value: unknown): KeywordRequirement {
  const { required, ...others } = node.asserts;
  if (required?.length && Object.keys({ ...others, ...node.edges }).length === 0) {
    return [`not have ${list(required)}${required.length > 1 ? ' together' : ''}`];
  }
  const isAnything = Object.keys({ ...node.asserts, ...node.edges }).length === 0;
  return [isAnything ? 'be left out' : `not be ${summary(node)}`, describe(value)];
}

/**
 * Puts a failed keyword into words. Returns undefined for one such as `if`, whose subschema's errors are reported
 * instead.
 */
export function requirementOf(keyword: string, node: Node, value: unknown): KeywordRequirement | undefined {
  const { asserts } = node;
  if (keyword in NUMBER_LIMITS) return [numberRequirement(node), show(value)];
  const [edge] = keyword === 'not' || keyword === 'contains' ? edgesOf(node, keyword) : [];
  switch (keyword) {
    case 'minLength':
    case 'maxLength':
      return [
        `be ${range(asserts.minLength, asserts.maxLength, 'character')} long`,
        `${characters(value as string)}: ${show(value)}`,
      ];
    case 'minItems':
    case 'maxItems':
      return [`have ${range(asserts.minItems, asserts.maxItems, 'item')}`, `${(value as unknown[]).length}`];
    case 'minProperties':
    case 'maxProperties':
      return [
        `have ${range(asserts.minProperties, asserts.maxProperties, 'key')}`,
        `${Object.keys(asObject(value)).length}`,
      ];
    case 'pattern':
      return [`match the pattern ${clip(asserts.pattern ?? '', PATTERN_LENGTH)}`, describe(value)];
    case 'format': {
      const format = String(asObject(node.schema).format);
      const example = FORMAT_EXAMPLES[format];
      return [
        `be ${format === 'byte' ? 'base64' : `a valid ${format}`}${example ? ` such as "${example}"` : ''}`,
        describe(value),
      ];
    }
    case 'uniqueItems': {
      const [first = 0, second] = findRepeat(value as unknown[]) ?? [];
      return ['have no item twice', `${show((value as unknown[])[first])} at both ${first} and ${second}`];
    }
    case 'contains':
      return (
        edge && [
          `have ${range(asserts.minContains ?? 1, asserts.maxContains, 'item that is', 'items that are')} ${summary(edge.node)}`,
          describe(value),
        ]
      );
    case 'not':
      return edge && negation(edge.node, value);
    default:
      return undefined;
  }
}
