import { readFile } from 'node:fs/promises';
import { InputError } from '../../util/input-error.ts';
import type { Candidate } from './candidate.ts';

const FRAMEWORK_IMPORT =
  /(?:from|require\(|import\()\s*['"](?:ai|langchain|@langchain\/[\w-]+|@openai\/agents[\w-]*|@modelcontextprotocol\/(?:sdk|server))['"/]/;
const MAKES_TOOL =
  /\b(?:tool|dynamicTool|registerTool|new Dynamic(?:Structured)?Tool)[(<]|\bListToolsRequestSchema\s*,|['"]tools\/list['"]/;

/**
 * Reports a JavaScript or TypeScript file that makes a framework's tools and exports none of them, as one does that
 * builds its server inside a function. Without this, that function would be taken for the tool.
 */
export async function unexportedTools(file: string, exported: Candidate[]): Promise<Candidate[]> {
  if (exported.some(({ origin }) => origin)) return [];
  const code = (await readFile(file, 'utf8')).replace(/^[ \t]*(?:\/\/|\/?\*).*/gm, '');
  if (!FRAMEWORK_IMPORT.test(code) || !MAKES_TOOL.test(code)) return [];
  const skipReason = 'it exports none of them; export the tools or what holds them, or start an MCP server with --mcp';
  const generate = () => {
    throw new InputError(`${file}: ${skipReason}`);
  };
  return [{ name: `the tools that ${file} makes`, origin: 'framework', skipReason, generate }];
}
