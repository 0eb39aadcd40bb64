// Makes cases for `callsieve eval` whose first attempts are real invalid replies from the Berkeley Function Calling
// Leaderboard (BFCL). docs/measurements.md gives the rows' shape.
//
//   npx tsx bench/seeded-cases.ts ROWS.jsonl tune|test COUNT > cases.jsonl
import { createHash } from 'node:crypto';
import { readRecords } from '../src/util/files/read.ts';
import { type Fields, isObject } from '../src/util/json/value.ts';

interface Row {
  id: string;
  suite: string;
  valid: boolean;
  user: string;
  tools: { function: { name: string } }[];
  calls: { name: string; arguments: string }[];
  /** For each call, each argument's acceptable values. "" among them means that it may be left out. */
  truth?: Record<string, Fields>;
}

/** Longer prompts take a CPU too long. */
const MAX_PROMPT = 1300;
const NO_CALL_EVERY = 4;

function pattern(value: unknown): unknown {
  if (typeof value === 'string') return { $like: value };
  if (Array.isArray(value)) return value.map(pattern);
  if (!isObject(value)) return value;
  const members = Object.entries(value).map(([key, given]) => {
    const acceptable = Array.isArray(given) ? given : [given];
    const choice = { $oneOf: acceptable.map(pattern) };
    return [key, acceptable.includes('') ? { $optional: choice } : choice];
  });
  return Object.fromEntries(members);
}

/** BFCL's answers keep the dots in a name, and number the calls to one tool. */
function expectedCalls({ truth = {}, tools }: Row) {
  const declared = tools.map((tool) => tool.function.name);
  return Object.entries(truth).map(([name, values]) => ({
    tool: [name, name.replace(/[_ ]?\d+$/, '')]
      .flatMap((each) => [each, each.replaceAll('.', '_')])
      .find((each) => declared.includes(each)),
    arguments: pattern(values),
  }));
}

const hash = (text: string) => createHash('sha256').update(text).digest('hex');

const [path = '', half, count] = process.argv.slice(2);
if (half !== 'tune' && half !== 'test') throw new Error('Usage: seeded-cases.ts ROWS.jsonl tune|test COUNT');

const rows = (await readRecords(path))
  .map(({ value }) => value as Row)
  .filter((row) => !row.valid && row.user.length + JSON.stringify(row.tools).length <= MAX_PROMPT)
  // Those two suites' answers are source code.
  .filter(({ suite }) => suite !== 'java' && suite !== 'javascript')
  .sort((a, b) => hash(a.id).localeCompare(hash(b.id)));
// One row for each question, so that the halves share none.
const ofHalf = [...new Map(rows.map((row) => [row.user, row])).values()].filter(
  ({ user }) => hash(user) < '8' === (half === 'tune'),
);
const withCall = ofHalf.filter((row) => row.truth && expectedCalls(row).every(({ tool }) => tool));
const withNone = ofHalf.filter(({ suite }) => suite === 'relevance');

for (let number = 1; number <= Number(count); number++) {
  const row = (number % NO_CALL_EVERY === 0 ? withNone : withCall).shift();
  if (!row) break;
  const { id, user, tools, calls } = row;
  const first = { calls: calls.map((call) => ({ tool: call.name, arguments: call.arguments })) };
  console.log(JSON.stringify({ id, messages: user, tools, expect: expectedCalls(row), first }));
}
