// How often ordinary text is taken for a leaked call. Each Markdown and source file in a folder is judged as an answer,
// with tools on offer whose names are common in prose and code.
// Usage: npx tsx bench/leak-false-alarms.ts [FOLDER], which is node_modules unless given.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { requestWithTools } from '../src/core/request.ts';
import type { Tool } from '../src/core/tool.ts';
import { findLeak } from '../src/validation/leaks/detector.ts';

const TEXT_FILE = /\.(?:md|markdown|[cm]?[jt]sx?|py|c|cc|h|rs|go|sh|css|html)$/i;

const ARGUMENTS = {
  read: ['path', 'file', 'offset', 'limit'],
  search: ['query', 'pattern', 'path', 'limit'],
  fetch: ['url', 'method', 'headers', 'body'],
  print: ['text', 'message', 'value'],
};
const request = requestWithTools(
  Object.entries(ARGUMENTS).map(
    ([name, keys]): Tool => ({
      kind: 'function',
      name,
      schema: { type: 'object', properties: Object.fromEntries(keys.map((key) => [key, {}])) },
    }),
  ),
);

const [folder = 'node_modules'] = process.argv.slice(2);
const totals = { files: 0, characters: 0, alarms: 0 };
for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
  if (!entry.isFile() || !TEXT_FILE.test(entry.name)) continue;
  const path = join(entry.parentPath, entry.name);
  const text = readFileSync(path, 'utf8');
  const leak = findLeak(text, request);
  totals.files++;
  totals.characters += text.length;
  if (!leak) continue;
  totals.alarms++;
  console.log(`${path}: ${JSON.stringify(text.slice(leak.start, leak.start + 100))}`);
}
console.table(totals);
process.exitCode = totals.alarms > 0 ? 1 : 0;
