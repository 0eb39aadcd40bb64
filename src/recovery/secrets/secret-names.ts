// Decides from an argument's name, and from its tool's schema, whether its value is a secret.
import { type Fields, isObject } from '../../util/json/value.ts';
import { foldName } from '../../util/text/similarity.ts';
import { allEdges, declaredNames, type Node, reachableFrom, reversed } from '../../validation/schema/node.ts';
import { walkSchema } from '../../validation/schema/walk.ts';
import { graphForRecording } from '../recorded-schema.ts';

export type IsSecret = (name: string) => boolean;

/** Only a name's last words count, so that `secret_name` and `token_type` are no secrets. These words may follow. */
const QUALIFIERS = /(_(value|confirm|confirmation|again|repeat|hash|plain|text|string|new|old|base64|pem|header))*$/;
const KINDS_OF_KEY =
  'api|app|access|account|auth|client|encryption|licen[cs]e|master|private|secret|signing|ssh|subscription';
const SECRET_ENDING = new RegExp(
  [
    '(pas+wo?r?d|pass_?phrase|passcode|secret|credential|cookie)s?',
    `(${KINDS_OF_KEY})_?keys?`,
    'token|(access|api|auth|refresh)_?tokens|authori[sz]ation|card_?number|seed_?phrase|mnemonic',
    '(^|_)(pass|pwd?|auth|bearer|jwt|t?otp|pin|pin_?code|cvv|cvc|ssn)',
  ]
    .map((ending) => `(${ending})$`)
    .join('|'),
);
/** These tokens mark a place in a list or belong to a tokenizer. */
const HARMLESS_TOKEN = /(^|_)(page|next|continuation|pagination|cursor|max|min|per|stop|eos|bos|pad)_?token$/;

/** Every `SECRET_ENDING` has one of these in it. Most names and most short texts have none, which is quick to see. */
const STEMS = /pas|pw|secret|credential|cookie|key|token|auth|number|phrase|mnemonic|bearer|jwt|otp|pin|cv[vc]|ssn/i;

export function isSecretName(name: string): boolean {
  if (!STEMS.test(name)) return false;
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^a-z]+/gi, '_')
    .replace(/_$/, '')
    .toLowerCase()
    .replace(QUALIFIERS, '');
  return SECRET_ENDING.test(words) && !HARMLESS_TOKEN.test(words);
}

const isMarked = (schema: unknown): boolean =>
  isObject(schema) && (schema.format === 'password' || schema.writeOnly === true);

/** A list or a map of secrets is a secret too, but an object is not made one by a property that has its own name. */
const unnamedEdges = (node: Node) => allEdges(node).filter(({ keyword }) => keyword !== 'properties');

function readMarks(schema: Fields): IsSecret | false {
  if (![...walkSchema(schema)].some((place) => isMarked(place.schema))) return false;
  const graph = graphForRecording(schema);
  if (!graph) return () => true;
  const { root, nodes } = graph;
  const marked = nodes.filter((node) => isMarked(node.schema));
  const secret = new Set(reachableFrom(marked, reversed(nodes, unnamedEdges)));
  const properties = nodes.flatMap((node) => [...(node.properties?.values() ?? [])]);
  const names = new Set(properties.filter(({ node }) => secret.has(node)).map(({ name }) => foldName(name)));
  if (marked.includes(root)) return () => true;
  // If the arguments themselves are a map of secrets, every key that is not declared holds one.
  const harmless = secret.has(root) ? new Set(declaredNames(nodes)) : undefined;
  return (name) => names.has(foldName(name)) || harmless?.has(name) === false;
}

const marks = new WeakMap<Fields, IsSecret | false>();

/**
 * Tests a name by its words and by what these schemas mark as `format: password` or `writeOnly`. A marked name counts
 * at any depth, since broken JSON and leaked text do not show where a key stands.
 */
export function secretNamesIn(schemas: readonly unknown[]): IsSecret {
  const tests = schemas.filter(isObject).flatMap((schema) => {
    if (!marks.has(schema)) marks.set(schema, readMarks(schema));
    return marks.get(schema) || [];
  });
  return tests.length === 0 ? isSecretName : (name) => isSecretName(name) || tests.some((test) => test(name));
}

/** False if no part of the text can be a secret's name. Any letter of a name may be written as an escape. */
export const mayNameSecret = (text: string, isSecret: IsSecret): boolean =>
  isSecret !== isSecretName || STEMS.test(text) || text.includes('\\u');
