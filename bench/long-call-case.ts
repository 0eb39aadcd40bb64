// Makes one case for `callsieve eval` whose first attempt is a long, valid file with one stray key beside it.
// Usage: npx tsx bench/long-call-case.ts > long.json

/** Each line is about eight tokens. */
const LINES = 620;

const content = Array.from({ length: LINES }, (_, n) => `${n + 1} squared is ${(n + 1) ** 2}.`).join('\n');
const parameters = {
  type: 'object',
  properties: { path: { type: 'string' }, content: { type: 'string' } },
  required: ['path', 'content'],
  additionalProperties: false,
};
const call = { path: 'squares.txt', content };

console.log(
  JSON.stringify({
    tools: [{ name: 'write_file', description: 'Writes text to a file.', parameters }],
    messages: `Write the squares of 1 to ${LINES} to squares.txt, one a line, as in "3 squared is 9."`,
    first: { calls: [{ tool: 'write_file', arguments: JSON.stringify({ ...call, encoding: 'utf-8' }) }] },
    expect: { tool: 'write_file', arguments: call },
  }),
);
