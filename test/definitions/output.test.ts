import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { planFiles, staleFiles, writeRecords } from '../../src/tooling/generate/output.ts';
import { parseExact } from '../../src/util/json/exact.ts';

test.each(['json', 'jsonl', 'yaml'])('a 64-bit limit keeps its digits in a .%s file', async (extension) => {
  const folder = await mkdtemp(join(tmpdir(), 'callsieve-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, `tools.${extension}`);
  const plan = planFiles(file, [{ name: 'find', schema: { maximum: parseExact('9223372036854775807') } }], 'mcp');
  await writeRecords(file, plan.get(file) ?? []);
  expect(await readFile(file, 'utf8')).toMatch(/maximum"?: ?9223372036854775807\b/);
  expect(await staleFiles(plan)).toEqual([]);
});
