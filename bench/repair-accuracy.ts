// How many invalid replies repair fixes, and whether the repaired values are the right ones.
// Given text replies instead, how many leaks are found and lifted, and how many answers are taken for one.
// Usage: npx tsx bench/repair-accuracy.ts FILE, with rows as described in docs/measurements.md.
import { readFileSync } from 'node:fs';
import type { Call, Choice } from '../src/core/reply.ts';
import { requestWithTools } from '../src/core/request.ts';
import { readTools } from '../src/core/tool-definition.ts';
import { repairChoice } from '../src/recovery/strategies/repair/repair.ts';
import { asArray, asObject, type Fields, isObject, tryParse } from '../src/util/json/value.ts';
import { type CheckContext, checkChoice } from '../src/validation/checks/check.ts';

interface Row {
  tools: unknown[];
  calls: Pick<Call, 'name' | 'arguments'>[];
  /** For each expected call, the acceptable values of each argument. `""` means that it may be left out. */
  truth?: Record<string, Fields>;
}

interface TextRow {
  tools: unknown[];
  content: string;
  leaked: boolean;
  shape: string | null;
}

const tallies = new Map<string, { yes: number; of: number }>();

function count(label: string, yes: boolean): void {
  const tally = tallies.get(label) ?? { yes: 0, of: 0 };
  tallies.set(label, { yes: tally.yes + Number(yes), of: tally.of + 1 });
}

/** Like the benchmark that the answers come from, this overlooks case, spaces and punctuation in strings. */
const plain = (text: string) =>
  text
    .toLowerCase()
    .replace(/[ ,./\-_*^]/g, '')
    .replaceAll("'", '"');

function equals(value: unknown, answer: unknown): boolean {
  if (typeof value === 'string' && typeof answer === 'string') return plain(value) === plain(answer);
  if (Array.isArray(value) && Array.isArray(answer))
    return value.length === answer.length && value.every((item, index) => equals(item, answer[index]));
  if (!isObject(value) || !isObject(answer)) return value === answer;
  return Object.keys({ ...value, ...answer }).every(
    (key) => equals(value[key], answer[key]) || isAmong(value[key], answer[key]),
  );
}

const isAmong = (value: unknown, answers: unknown): boolean =>
  asArray(answers).some((answer) => equals(value ?? '', answer));

const valuesOf = (call?: Call): Fields => asObject(tryParse(call?.arguments ?? ''));

/** Of the expected calls to this tool, which are told apart by a suffix, the one that `call` is closest to. */
function expectedFor(call: Call, truth: Record<string, Fields>): Fields {
  const score = (answers: Fields) =>
    Object.entries(valuesOf(call)).filter(([key, value]) => isAmong(value, answers[key])).length;
  const candidates = Object.entries(truth)
    .filter(([name]) => [name, name.replace(/[_ ]\d+$/, '')].some((each) => plain(each) === plain(call.name)))
    .map(([, answers]) => answers);
  return candidates.sort((a, b) => score(b) - score(a))[0] ?? {};
}

/** A value is a step's work if it is different, or cannot be read, when that step is switched off. */
function scoreRepair(
  before: Choice,
  after: Choice,
  steps: string[],
  context: CheckContext,
  truth: Record<string, Fields>,
): void {
  const without = steps.map((step) => ({ step, choice: repairChoice(before, context, [step])?.choice ?? before }));
  for (const [index, call] of after.calls.entries()) {
    const values = valuesOf(call);
    const expected = expectedFor(call, truth);
    const others = without.map(({ step, choice: { calls } }) => ({
      step,
      values: calls[index]?.name === call.name ? valuesOf(calls[index]) : {},
    }));
    const omitted = Object.entries(valuesOf(before.calls[index])).filter(([, value]) => value === null);
    for (const key of Object.keys({ ...Object.fromEntries(omitted), ...values })) {
      const isRight = isAmong(values[key], expected[key]);
      const by = others.filter((other) => JSON.stringify(other.values[key]) !== JSON.stringify(values[key]));
      count(by.length > 0 ? 'right: repaired values' : 'right: untouched values of repaired replies', isRight);
      for (const { step } of by) count(`right: values repaired by ${step}`, isRight);
    }
  }
}

const contextFor = (tools: unknown[]): CheckContext => ({
  request: requestWithTools(readTools(tools)),
  options: { formats: 'lenient', unknownArguments: 'schema' },
  choices: 1,
});

function validRepair(choice: Choice, context: CheckContext) {
  const repair = repairChoice(choice, context, []);
  return repair && checkChoice(repair.choice, context).length === 0 ? repair : undefined;
}

function scoreText({ tools, content, leaked, shape }: TextRow): void {
  const context = contextFor(tools);
  const choice: Choice = { text: content, reasoning: '', calls: [], finish: 'stop' };
  count(leaked ? `found: ${shape} leaks` : 'found: plain answers', checkChoice(choice, context).length > 0);
  if (leaked) count(`lifted: ${shape} leaks`, validRepair(choice, context) !== undefined);
}

function scoreCalls({ tools, calls: written, truth }: Row): void {
  const context = contextFor(tools);
  const calls = written.map((call, index): Call => ({ kind: 'function', id: `call${index}`, ...call }));
  const choice: Choice = { text: '', reasoning: '', calls, finish: 'calls' };
  const faults = new Set(checkChoice(choice, context).map(({ code }) => code));
  if (faults.size === 0) {
    for (const call of truth ? calls : []) {
      const expected = expectedFor(call, truth ?? {});
      for (const [key, value] of Object.entries(valuesOf(call)))
        count('right: values of valid replies', isAmong(value, expected[key]));
    }
    return;
  }
  const repair = validRepair(choice, context);
  const isRepaired = repair !== undefined;
  count('repaired: invalid replies', isRepaired);
  for (const code of faults) count(`repaired: replies with ${code}`, isRepaired);
  if (repair && truth) scoreRepair(choice, repair.choice, repair.steps, context, truth);
}

const [path] = process.argv.slice(2);
if (!path) {
  console.error('usage: npx tsx bench/repair-accuracy.ts FILE');
  process.exit(2);
}
for (const line of readFileSync(path, 'utf8')
  .trim()
  .split(/\s*\n\s*/)) {
  const row: Row | TextRow = JSON.parse(line);
  if ('content' in row) scoreText(row);
  else scoreCalls(row);
}
console.table(
  Object.fromEntries(
    [...tallies].sort().map(([label, { yes, of }]) => [label, { yes, of, '%': Number(((100 * yes) / of).toFixed(1)) }]),
  ),
);
