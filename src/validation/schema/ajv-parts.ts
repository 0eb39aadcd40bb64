// The parts of Ajv that validation uses. They are not Ajv's public interface, so package.json pins its minor version.
// The core and these vocabularies load in half the time of a whole draft with its meta-schemas.
import type { KeywordDefinition } from 'ajv';
import core from 'ajv/dist/core.js';
import applicator from 'ajv/dist/vocabularies/applicator/index.js';
import format from 'ajv/dist/vocabularies/format/index.js';
import next from 'ajv/dist/vocabularies/next.js';
import validation from 'ajv/dist/vocabularies/validation/index.js';

export { _ } from 'ajv/dist/compile/codegen/index.js';

/** For a CommonJS module's default import, Node gives all of `module.exports`, while some bundlers give its `default`. */
const defaultExport = <Export>(imported: { default: Export }): Export => imported.default ?? (imported as Export);

export const AjvCore = defaultExport(core);

const IS_DRAFT_2020 = true;

export const AJV_KEYWORDS = [
  ...defaultExport(validation),
  ...defaultExport(applicator)(IS_DRAFT_2020),
  ...defaultExport(next),
  ...defaultExport(format),
].filter((definition): definition is KeywordDefinition => typeof definition === 'object');
