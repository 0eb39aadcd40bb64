import { pythonToJson } from '../../../../validation/literals/python.ts';
import { dropTrailingCommas, escapeControlCharacters, quoteKeys } from '../../../../validation/literals/syntax.ts';
import type { TextStep } from '../step.ts';

/** Arguments that were written as a Python or JavaScript literal. */
export const LITERAL_STEPS: TextStep[] = [
  { name: 'python_literals', apply: pythonToJson },
  { name: 'unquoted_keys', apply: quoteKeys },
  { name: 'raw_newlines', apply: escapeControlCharacters },
  { name: 'trailing_comma', apply: dropTrailingCommas },
];
