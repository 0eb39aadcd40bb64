import colors from 'picocolors';
import prettyMs from 'pretty-ms';
import stringWidth from 'string-width';
import { describeFault } from '../core/fault.ts';
import type { AttemptView } from '../inspector/attempt-view.ts';
import type { CallView, FaultView, Findings } from '../inspector/call-view.ts';
import type { ListingLine } from '../inspector/listing.ts';
import { localTime } from '../inspector/read-date.ts';
import type { RequestView } from '../inspector/request-view.ts';
import { describeResult, messageWithPath } from '../inspector/summary-text.ts';
import type { ListedFault, RequestSummary } from '../store/record.ts';
import { plural } from '../util/text/plural.ts';
import { printable, printableLines } from '../util/text/printable.ts';

const { bold, cyan, dim, green, red, yellow } = colors;

const OUTCOME_COLORS = { passed: green, repaired: green, retried: green, rejected: red, observed: yellow, failed: red };
const TONE_COLORS = { bad: red, suspect: yellow, rule: cyan, fixed: green, changed: yellow };
const VERDICT_COLORS = { valid: green, suspect: yellow, invalid: red, dropped: yellow, none: red };
const FAULTS_LISTED = 3;

const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

const join = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('  ');

function heading(request: RequestSummary | RequestView, attempts: number, endedIn: RequestSummary['ending']) {
  const { at, model, label, requestId, outcome } = request;
  // Giving up on a call is valid, but it is no success.
  const color = OUTCOME_COLORS[outcome] === green && endedIn && endedIn !== 'call' ? yellow : OUTCOME_COLORS[outcome];
  const who = [bold(printable(model)), label && `[${printable(label)}]`];
  const how = [color(outcome.padEnd(8)), plural(attempts, 'attempt').padEnd(10)];
  return join(dim(localTime(at)), ...how, dim(printable(requestId)), ...who);
}

export function formatListed(summary: RequestSummary): string {
  const { faults, suspicions = [], attempts, ending, error, cause, conversation } = summary;
  const line = (fault: ListedFault, code: string) =>
    join(code, printable(describeFault({ ...fault, message: messageWithPath(fault) })));
  const findings = [
    ...faults.map((fault) => line(fault, yellow(fault.code))),
    ...suspicions.map((suspicion) => line(suspicion, cyan(`${suspicion.code} (suspected)`))),
  ];
  const lines = [
    ...findings.slice(0, FAULTS_LISTED),
    findings.length > FAULTS_LISTED && dim(`and ${findings.length - FAULTS_LISTED} more`),
    error && join(red(error), printable(cause ?? '')),
    join(describeResult(summary), conversation && dim(`conversation ${printable(conversation)}`)),
  ];
  return [heading(summary, attempts, ending), ...indent(lines.flatMap((each) => each || []))].join('\n');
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

const formatFinding = ({ code, message, ignored, pinned, schema }: FaultView, isSuspicion: boolean): string[] => [
  join(
    isSuspicion ? yellow(`${code} (suspected)`) : ignored ? dim(`${code} (ignored)`) : red(code),
    printable(message),
    pinned && !schema && dim('(pinned schema)'),
  ),
  ...(schema
    ? indent([
        dim(`${pinned ? 'pinned ' : ''}schema at #${printable(schema.path)}`),
        ...schema.lines.flatMap(formatLine),
      ])
    : []),
];

const formatFindings = ({ faults, suspicions }: Findings): string[] => [
  ...faults.flatMap((fault) => formatFinding(fault, false)),
  ...suspicions.flatMap((suspicion) => formatFinding(suspicion, true)),
];

const formatCall = ({ name, declared, clipped, lines, unlisted, ...findings }: CallView): string[] => [
  join(bold(printable(name)), !declared && red('(not declared)'), clipped && dim('(too long to keep whole)')),
  ...indent(lines?.flatMap(formatLine) ?? [dim('(the arguments were not kept)')]),
  ...formatFindings(findings),
  ...(unlisted ? [red(unlisted)] : []),
];

function formatAttempt(view: AttemptView): string[] {
  const { attempt, strategy, verdict, delivered, handedBack, error, requests, ms, usage } = view;
  const { calls, notes, text, inReasoning, repair, feedback } = view;
  const word = VERDICT_COLORS[verdict](verdict === 'none' ? printable(error ?? '') : verdict);
  const tokens = usage && plural(usage.input + usage.output, 'token');
  const cost = dim(join(prettyMs(ms), tokens, requests !== undefined && plural(requests, 'request')));
  const section = (title: string, lines: string[]) => (lines.length > 0 ? [bold(title), ...indent(lines)] : []);
  const repairTitle = `${repair?.applied ? 'Repaired' : '--repair would have given'} (${repair?.steps.join(', ')})`;
  return [
    join(
      bold(`Attempt ${attempt}`),
      strategy && `by ${strategy}`,
      word,
      handedBack ? 'handed back' : delivered && 'delivered',
      cost,
    ),
    ...indent([
      ...calls.flatMap(formatCall),
      ...section(inReasoning ? 'Reasoning' : 'Text', text?.flatMap(formatLine) ?? []),
      ...formatFindings(view),
      ...notes.map((note) => yellow(printable(note))),
      ...section(repairTitle, repair?.calls.flatMap(formatCall) ?? []),
      ...section(
        'Feedback',
        feedback.flatMap((told) => printableLines(told).split('\n')),
      ),
    ]),
  ];
}

export function formatRequest(request: RequestView): string {
  const { attempts, protocol, stream, profile, agent, conversation, ms, ending, endedIn } = request;
  const from = [
    profile && `profile ${profile}`,
    agent && `agent ${agent}`,
    conversation && `conversation ${conversation}`,
  ];
  const how = join(protocol, stream && 'streamed', ...from, prettyMs(ms));
  const parts = [
    [heading(request, attempts.length, endedIn), dim(printable(how))],
    ...attempts.map(formatAttempt),
    [printable(ending)],
  ];
  return parts.map((lines) => lines.join('\n')).join('\n\n');
}
