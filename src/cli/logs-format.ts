import colors from 'picocolors';
import prettyMs from 'pretty-ms';
import stringWidth from 'string-width';
import type { Outcome } from '../core/events.ts';
import { describeFault } from '../core/fault.ts';
import type { ListingLine } from '../inspector/listing.ts';
import { localTime } from '../inspector/rates.ts';
import type { AttemptView, CallView, FaultView, RequestView } from '../inspector/request-view.ts';
import type { RequestSummary } from '../store/record.ts';
import { plural } from '../util/text/plural.ts';
import { printable, printableLines } from '../util/text/printable.ts';

const { bold, cyan, dim, green, red, yellow } = colors;

const OUTCOME_COLORS = { passed: green, repaired: green, retried: green, rejected: red, observed: yellow, failed: red };
const TONE_COLORS = { bad: red, fixed: green, rule: cyan };
const FAULTS_LISTED = 3;

const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

const join = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('  ');

function heading(
  { at, model, label, requestId }: Omit<RequestSummary, 'attempts' | 'faults'>,
  outcome: Outcome,
  attempts: number,
) {
  const ending = OUTCOME_COLORS[outcome](outcome.padEnd(8));
  const who = [bold(printable(model)), label && `[${printable(label)}]`];
  return join(dim(localTime(at)), ending, plural(attempts, 'attempt').padEnd(10), dim(printable(requestId)), ...who);
}

export function formatListed(summary: RequestSummary): string {
  const { faults, outcome, attempts } = summary;
  const lines = faults
    .slice(0, FAULTS_LISTED)
    .map((fault) => join(yellow(fault.code), printable(describeFault(fault))));
  if (faults.length > FAULTS_LISTED) lines.push(dim(`and ${faults.length - FAULTS_LISTED} more`));
  return [heading(summary, outcome, attempts), ...indent(lines)].join('\n');
}

/** A mark is drawn with characters as well as colour, so that it survives a pipe. */
function formatLine({ tone, note, absent, ...line }: ListingLine): string[] {
  const [before, value, after] = [printable(line.before), printable(line.value), printable(line.after)];
  if (!tone) return [before + (absent ? dim(value) : value) + after];
  const color = TONE_COLORS[tone];
  const text = before + color(bold(value)) + after;
  if (tone !== 'bad') return [`${text}  ${color(`← ${note || 'refused by this'}`)}`];
  const carets = '^'.repeat(Math.max(1, Math.min(stringWidth(value), 40)));
  return [text, ' '.repeat(stringWidth(before)) + color(`${carets} ${printable(note ?? '')}`)];
}

const formatFault = ({ code, message, ignored, schema }: FaultView): string[] => [
  join(ignored ? dim(`${code} (ignored)`) : red(code), printable(message)),
  ...(schema ? indent([dim(`schema at #${printable(schema.path)}`), ...schema.lines.flatMap(formatLine)]) : []),
];

const formatCall = ({ name, declared, clipped, lines, faults }: CallView): string[] => [
  join(bold(printable(name)), !declared && red('(not declared)'), clipped && dim('(too long to keep whole)')),
  ...indent(lines?.flatMap(formatLine) ?? [dim('(the arguments were not kept)')]),
  ...faults.flatMap(formatFault),
];

function formatAttempt(view: AttemptView): string[] {
  const { attempt, verdict, delivered, error, ms, usage, calls, text, faults, repair, feedback } = view;
  const word = { valid: green('valid'), invalid: red('invalid'), none: red(printable(error ?? '')) }[verdict];
  const cost = dim(join(prettyMs(ms), usage && plural(usage.input + usage.output, 'token')));
  const section = (title: string, lines: string[]) => (lines.length > 0 ? [bold(title), ...indent(lines)] : []);
  const repairTitle = `${repair?.applied ? 'Repaired' : '--repair would have given'} (${repair?.steps.join(', ')})`;
  return [
    join(bold(`Attempt ${attempt}`), word, delivered && 'delivered', cost),
    ...indent([
      ...calls.flatMap(formatCall),
      ...section('Text', text?.flatMap(formatLine) ?? []),
      ...faults.flatMap(formatFault),
      ...section(repairTitle, repair?.calls.flatMap(formatCall) ?? []),
      ...section(
        'Feedback',
        feedback.flatMap((told) => printableLines(told).split('\n')),
      ),
    ]),
  ];
}

export function formatRequest(request: RequestView): string {
  const { outcome, attempts, protocol, stream, profile, ms, ending } = request;
  const how = join(protocol, stream && 'streamed', profile && `profile ${profile}`, prettyMs(ms));
  const parts = [
    [heading(request, outcome, attempts.length), dim(printable(how))],
    ...attempts.map(formatAttempt),
    [printable(ending)],
  ];
  return parts.map((lines) => lines.join('\n')).join('\n\n');
}
