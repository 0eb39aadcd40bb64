import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  type Pair,
  parseAllDocuments,
  visit,
} from 'yaml';
import { BigNumber } from '../json/big-number.ts';
import { Json } from '../json/json.ts';
import { pointerKeys } from '../json/pointer.ts';
import { errorOnLine, type FileRecord } from './record.ts';

const startOf = (node: unknown): number | undefined => (isNode(node) ? node.range?.[0] : undefined);

/**
 * Each mapping's pairs by key. This also finds repeated keys, for which the parser's own search takes quadratic time.
 */
const pairsByKey = new WeakMap<Node, Map<string, Pair>>();

/** The offset of the key or item at `pointer` or, if that is missing, of its nearest ancestor. */
function offsetOf(document: Document, pointer: string): number {
  let node: unknown = document.contents;
  let offset = startOf(node) ?? 0;
  for (const key of pointerKeys(pointer)) {
    // Aliases are not followed, so anything inside one is reported at the alias.
    const pair = isMap(node) ? pairsByKey.get(node)?.get(key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    offset = startOf(pair?.key ?? node) ?? offset;
  }
  return offset;
}

/**
 * Fills `pairsByKey`, and turns large numbers into BigNumbers. Returns the first mistake: a repeated key, or an alias
 * that is undefined or contains itself.
 */
function indexDocument(document: Document): { pos: [number]; message: string } | undefined {
  const anchors = new Map<string, Node>();
  let mistake: ReturnType<typeof indexDocument>;
  const note = (node: unknown, message: string) => {
    mistake ??= { pos: [startOf(node) ?? 0], message };
  };
  visit(document, {
    Value(role, node) {
      if (role !== 'key' && isScalar(node) && typeof node.value === 'number')
        node.value = BigNumber.read(node.source ?? '') ?? node.value;
      if (node.anchor) anchors.set(node.anchor, node);
      if (!isMap(node)) return;
      const pairs = new Map<string, Pair>();
      for (const pair of node.items) {
        if (pairs.has(String(pair.key))) note(pair.key, `the key ${pair.key} is repeated`);
        pairs.set(String(pair.key), pair);
      }
      pairsByKey.set(node, pairs);
    },
    Alias(_, alias, ancestors) {
      const target = anchors.get(alias.source);
      if (!target) note(alias, `the alias *${alias.source} names no anchor; put text that begins with * in quotes`);
      else if (ancestors.includes(target)) note(alias, `the alias *${alias.source} contains itself`);
    },
  });
  return mistake;
}

/** The document as JSON in which each number keeps its digits. */
function exactJson(document: Document): Json {
  const copy = document.clone();
  visit(copy, {
    Scalar(role, scalar) {
      if (role !== 'key' && typeof scalar.value === 'number')
        scalar.value = Json.tryRead(scalar.source ?? '') ?? scalar.value;
    },
  });
  return Json.of(copy.toJS());
}

/** Reads each document that is not empty. */
export function readYamlRecords(file: string, text: string): FileRecord[] {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  // `prettyErrors` is off because such errors quote the line, which may hold an API key.
  const documents = parseAllDocuments(text, {
    lineCounter,
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
  });
  return documents.flatMap((document) => {
    // A warning, such as an unknown tag, counts as an error, because the value is then not what the author meant.
    const error = document.errors[0] ?? document.warnings[0] ?? indexDocument(document);
    if (error) throw errorOnLine(file, lineAt(error.pos[0]), `not valid YAML: ${error.message}`);
    const lineOf = (pointer: string) => lineAt(offsetOf(document, pointer));
    let exact: Json | undefined;
    try {
      const value: unknown = document.toJS();
      return value === null ? [] : [{ file, value, json: () => (exact ??= exactJson(document)), lineOf }];
    } catch (cause) {
      throw errorOnLine(file, lineOf(''), `not valid YAML: ${(cause as Error).message}`);
    }
  });
}
