import Table from 'cli-table3';
import colors from 'picocolors';

const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
const CHARS = { ...Object.fromEntries(BORDERS.split(' ').map((border) => [border, ''])), middle: '  ' };

/** Formats a table without borders. The first `textColumns` are aligned left, and the rest, being numbers, right. */
export function formatTable(head: string[], rows: string[][], textColumns = 1): string {
  const table = new Table({
    head: head.map((title) => colors.bold(title)),
    chars: CHARS,
    colAligns: head.map((_, column) => (column < textColumns ? 'left' : 'right')),
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  table.push(...rows);
  return table.toString();
}
