import type { Attempt, RequestDone, Sink } from '../core/events.ts';
import { LabelValues } from '../util/label-values.ts';
import { Metric } from './series.ts';

/** From a cached reply to the upstream's default timeout. */
const SECONDS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320, 600];

/** Stands for every name that a model invents. */
const UNDECLARED = '(undeclared)';

const counter = (name: string, help: string, labels: string[]) => new Metric(`callsieve_${name}_total`, help, labels);
const timer = (name: string, help: string, labels: string[]) =>
  new Metric(`callsieve_${name}_seconds`, help, labels, SECONDS);

const defineMetrics = () => ({
  requests: counter('requests', 'Checked requests, by how they ended.', [
    'protocol',
    'model',
    'label',
    'profile',
    'outcome',
  ]),
  attempts: counter('attempts', 'Requests to the upstream, by verdict.', ['model', 'label', 'attempt', 'verdict']),
  calls: counter('calls', 'Tool calls that models made, in any attempt.', ['model', 'tool', 'verdict']),
  faults: counter('faults', 'Faults found, in any attempt.', ['model', 'tool', 'code']),
  ignored: counter('ignored_faults', 'Faults that the ignore setting let through.', ['model', 'tool', 'code']),
  repairs: counter('repairs', 'Steps of repairs that worked, or would have.', ['model', 'step', 'applied']),
  failures: counter('failures', 'Attempts that ended with no verdict.', ['model', 'error']),
  tokens: counter('tokens', 'Tokens that the upstream reported.', ['model', 'label', 'attempt', 'type']),
  notices: counter('notices', 'Problems that stopped no call.', ['event']),
  requestTime: timer('request_duration', 'The time of a checked request, retries included.', ['model', 'outcome']),
  attemptTime: timer('attempt_duration', 'The time of one request to the upstream.', ['model', 'attempt']),
  firstChunkTime: timer('first_chunk', "The time until a stream's first chunk came.", ['model']),
});

/** Loaded at the first scrape, and once only, because watching the process cannot be stopped. */
let client: ReturnType<typeof loadClient> | undefined;

async function loadClient() {
  const { AggregatorRegistry, collectDefaultMetrics, Registry } = await import('prom-client');
  const register = new Registry();
  collectDefaultMetrics({ register });
  return async (snapshots: object[]) =>
    `${await AggregatorRegistry.aggregate([snapshots]).metrics()}\n${await register.metrics()}`;
}

/** Counts events, and renders the counts for Prometheus. */
export function createMetrics(): Sink & { contentType: string; render(): Promise<string> } {
  const metrics = defineMetrics();
  const models = new LabelValues(100);
  const labels = new LabelValues(100);
  const tools = new LabelValues(500);

  function countCalls({ calls, faults, ignored, repair }: Attempt, model: string): void {
    const names = calls.map(({ name, declared }) => (declared ? tools.admit(name) : UNDECLARED));
    const toolOf = ({ call, tool }: Attempt['faults'][number]) => names[call ?? -1] ?? (tool ? tools.known(tool) : '');
    for (const [position, name] of names.entries())
      metrics.calls.add([model, name, faults.some(({ call }) => call === position) ? 'invalid' : 'valid']);
    for (const fault of faults) metrics.faults.add([model, toolOf(fault), fault.code]);
    for (const fault of ignored ?? []) metrics.ignored.add([model, toolOf(fault), fault.code]);
    for (const step of repair?.steps ?? []) metrics.repairs.add([model, step, String(repair?.applied)]);
  }

  function countAttempt(attempt: Attempt, model: string, label: string): void {
    const { faults, error, usage, firstChunkMs } = attempt;
    const which = attempt.attempt > 1 ? 'retry' : 'first';
    metrics.attempts.add([model, label, which, error ? 'none' : faults.length > 0 ? 'invalid' : 'valid']);
    metrics.attemptTime.add([model, which], attempt.ms / 1000);
    if (firstChunkMs !== undefined) metrics.firstChunkTime.add([model], firstChunkMs / 1000);
    if (error) metrics.failures.add([model, error]);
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
  }

  return {
    contentType: 'text/plain; version=0.0.4; charset=utf-8',
    emit(event) {
      // A rejected attempt comes again in its request's last event, and is counted there.
      if (event.event === 'request_done') countRequest(event);
      else if (event.event !== 'call_rejected') metrics.notices.add([event.event]);
    },
    async render() {
      client ??= loadClient();
      return (await client)(Object.values(metrics).map((metric) => metric.snapshot()));
    },
  };
}
