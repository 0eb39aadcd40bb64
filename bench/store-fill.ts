import type { RequestDone } from '../src/core/events.ts';
import { openDatabase } from '../src/store/open-database.ts';
import { writeBatch } from '../src/store/write.ts';
import { WriteBuffer } from '../src/store/write-buffer.ts';
import { attempt, faulty, gaveUp, invented, passed, rejected, retried } from '../test/store/events.ts';

const CODES = ['wrong_type', 'missing_argument', 'invalid_value'] as const;

let seed = 1;
/** Repeatable, and low numbers are the most common. */
function skewed(below: number): number {
  seed = (seed * 48271) % 2147483647;
  return Math.floor((seed / 2147483647) ** 2 * below);
}

/**
 * A valid request and one with a fault, from any of 6 models, 8 labels and 40 tools, each with 3 ways to go
 * wrong. Each label has one of 3 agents.
 */
export function makePair(startedAt: number): [RequestDone, RequestDone] {
  const label = skewed(8);
  const about = { startedAt, model: `model-${skewed(6)}`, label: `label-${label}`, agent: `agent-${label % 3}` };
  const name = `tool_${skewed(40)}`;
  const way = skewed(3);
  const first =
    skewed(50) === 49 ? invented(`invented_${seed}`) : faulty({ name }, { code: CODES[way], path: `/argument_${way}` });
  const valid = passed({ ...about, attempts: [attempt({ calls: [{ name, declared: true }] })] });
  // The last model always recovers, so that one mix of common filters matches nothing and must search everything.
  const luck = skewed(10);
  return [valid, (luck < 6 || about.model === 'model-5' ? retried : luck < 8 ? gaveUp : rejected)(about, first)];
}

/** Writes `count` pairs, spread evenly over the last `ms`, as the proxy would. */
export async function fill(location: string, count: number, ms: number): Promise<void> {
  const database = await openDatabase(location, 'write');
  const pending = new WriteBuffer();
  const start = Date.now() - ms;
  for (let index = 1; index <= count; index++) {
    for (const event of makePair(start + (index / count) * ms)) pending.add(event);
    if (index % 2000 === 0 || index === count) await writeBatch(database, pending.take());
  }
  await database.close();
}
