import type { Metric, Registry } from 'prom-client';
// These two classes are imported from their own files, because prom-client's main entry also loads its cluster,
// push and process collectors, which a proxy that is never scraped should not pay for.
import Counter from 'prom-client/lib/counter.js';
import Histogram from 'prom-client/lib/histogram.js';
import type { Attempt, RequestDone, Sink } from '../core/events.ts';
import { UNDECLARED } from '../store/names.ts';
import { handedBackOf, recoveryOf } from '../store/recovery.ts';
import { LabelValues } from '../util/label-values.ts';
import { SeriesSet } from './series.ts';

/** The buckets reach from the time of a cached reply to the upstream's default timeout. */
const SECONDS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320, 600];

/** prom-client checks and hashes the labels on every count, so it is given only the sums, at each scrape. */
function counter(name: string, help: string, labelNames: string[]) {
  const series = new SeriesSet(labelNames);
  function collect(): void {
    metric.reset();
    for (const { labels, total } of series.all) metric.inc(labels, total);
  }
  const metric: Counter = new Counter({ name: `callsieve_${name}_total`, help, labelNames, registers: [], collect });
  function add(values: string[], amount = 1): void {
    // Token counts come from the upstream unchecked, and one impossible number would spoil a sum for good.
    if (amount >= 0 && amount <= Number.MAX_SAFE_INTEGER) series.of(values).total += amount;
  }
  return { metric, series, add };
}

function timer(name: string, help: string, labelNames: string[]) {
  const metric = new Histogram({
    name: `callsieve_${name}_seconds`,
    help,
    labelNames,
    buckets: SECONDS,
    registers: [],
  });
  const series = new SeriesSet(labelNames);
  return { metric, add: (values: string[], seconds: number) => metric.observe(series.of(values).labels, seconds) };
}

const defineMetrics = () => ({
  requests: counter('requests', 'Checked requests, by how they ended.', [
    'protocol',
    'model',
    'label',
    'profile',
    'outcome',
  ]),
  attempts: counter('attempts', 'Attempts, by verdict.', ['model', 'label', 'attempt', 'verdict']),
  upstreamRequests: counter('upstream_requests', 'Requests that attempts sent.', ['model', 'strategy']),
  recoveries: counter('recoveries', 'Requests whose first attempt had a fault or suspicion, by what came of them.', [
    'model',
    'label',
    'strategy',
    'result',
  ]),
  dropped: counter('dropped_attempts', 'Attempts that their strategy dropped.', ['model', 'strategy', 'reason']),
  handedBack: counter('handed_back', 'Replies whose invalid calls went to an agent.', ['model', 'agent', 'how']),
  calls: counter('calls', 'Tool calls that models made, in any attempt.', ['model', 'tool', 'verdict']),
  faults: counter('faults', 'Faults found, in any attempt.', ['model', 'tool', 'code']),
  suspicions: counter('suspicions', 'Suspicions, in any attempt.', ['model', 'tool', 'code']),
  ignored: counter('ignored_faults', 'Faults that the ignore setting let through.', ['model', 'tool', 'code']),
  repairs: counter('repairs', 'Steps of repairs that worked, or would have.', ['model', 'step', 'applied']),
  failures: counter('failures', 'Attempts that an error ended.', ['model', 'error']),
  tokens: counter('tokens', 'Tokens that the upstream reported.', ['model', 'label', 'attempt', 'type']),
  notices: counter('notices', 'Reloads, and problems that stopped no call.', ['event']),
  lostLogLines: counter('log_lines_lost', 'Lines of the log that could not be written.', []),
  requestTime: timer('request_duration', 'The time of a checked request, retries included.', ['model', 'outcome']),
  attemptTime: timer('attempt_duration', 'The time of one attempt.', ['model', 'attempt']),
  firstChunkTime: timer('first_chunk', "The time until a stream's first chunk came.", ['model']),
});

/** The process's own metrics start at the first scrape, and only once, because their collectors cannot be stopped. */
let processMetrics: Registry | undefined;

async function render(metrics: Metric[]): Promise<string> {
  // In the bundle, a CommonJS module that is loaded on demand has only its default export.
  const { default: client } = await import('prom-client');
  if (!processMetrics) {
    processMetrics = new client.Registry();
    client.collectDefaultMetrics({ register: processMetrics });
  }
  const own = new client.Registry();
  for (const metric of metrics) own.registerMetric(metric);
  return client.Registry.merge([own, processMetrics]).metrics();
}

/** Counts events, and renders the counts for Prometheus. */
export function createMetrics(lostLogLines = () => 0): Sink & { contentType: string; render(): Promise<string> } {
  const metrics = defineMetrics();
  const models = new LabelValues(100);
  const labels = new LabelValues(100);
  const tools = new LabelValues(500);

  function countCalls({ calls, faults, suspicions, ignored, repair }: Attempt, model: string): void {
    const names = calls.map(({ name, declared, faultCount }) => {
      const tool = declared ? tools.admit(name) : UNDECLARED;
      metrics.calls.add([model, tool, faultCount ? 'invalid' : 'valid']);
      return tool;
    });
    const toolOf = ({ call, tool }: Attempt['faults'][number]) => names[call ?? -1] ?? (tool ? tools.known(tool) : '');
    for (const fault of faults) metrics.faults.add([model, toolOf(fault), fault.code]);
    for (const found of suspicions ?? []) metrics.suspicions.add([model, toolOf(found), found.code]);
    for (const fault of ignored ?? []) metrics.ignored.add([model, toolOf(fault), fault.code]);
    for (const step of repair?.steps ?? []) metrics.repairs.add([model, step, String(repair?.applied)]);
  }

  function countAttempt(attempt: Attempt, model: string, label: string): void {
    const { faults, error, dropped, strategy = 'none', usage, firstChunkMs } = attempt;
    const which = attempt.attempt > 1 ? 'retry' : 'first';
    metrics.attempts.add([model, label, which, error || dropped ? 'none' : faults.length > 0 ? 'invalid' : 'valid']);
    metrics.upstreamRequests.add([model, strategy], attempt.requests);
    metrics.attemptTime.add([model, which], attempt.ms / 1000);
    if (firstChunkMs !== undefined) metrics.firstChunkTime.add([model], firstChunkMs / 1000);
    if (error) metrics.failures.add([model, error]);
    else if (dropped) metrics.dropped.add([model, strategy, dropped]);
    else countCalls(attempt, model);
    if (!usage) return;
    metrics.tokens.add([model, label, which, 'input'], usage.input);
    metrics.tokens.add([model, label, which, 'output'], usage.output);
  }

  function countRequest(done: RequestDone): void {
    // Names that the upstream has never served, such as misspelt ones, must not use up the room for real models.
    const model = done.outcome === 'failed' ? models.known(done.model) : models.admit(done.model);
    const label = done.label ? labels.admit(done.label) : '';
    metrics.requests.add([done.protocol, model, label, done.profile ?? '', done.outcome]);
    metrics.requestTime.add([model, done.outcome], done.ms / 1000);
    for (const attempt of done.attempts) countAttempt(attempt, model, label);
    const recovery = recoveryOf(done);
    if (!recovery) return;
    metrics.recoveries.add([model, label, recovery.strategies.at(-1) ?? 'none', recovery.result]);
    const handedBack = handedBackOf(done);
    if (handedBack) metrics.handedBack.add([model, done.agent ?? '', handedBack]);
  }

  return {
    contentType: 'text/plain; version=0.0.4; charset=utf-8',
    emit(event) {
      // A rejected attempt comes again in its request's last event, and is counted there.
      if (event.event === 'request_done') countRequest(event);
      else if ('message' in event) metrics.notices.add([event.event]);
    },
    render() {
      metrics.lostLogLines.series.of([]).total = lostLogLines();
      return render(Object.values(metrics).map(({ metric }) => metric));
    },
  };
}
