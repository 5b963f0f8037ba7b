import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** The source of a module whose default export validates against the JSON Schema in the YAML file at `path`. */
export function compileSchema(path) {
  const { Ajv } = require('ajv');
  const standaloneCode = require('ajv/dist/standalone/index.js');
  const ajv = new Ajv({
    allErrors: true,
    verbose: true,
    allowUnionTypes: true,
    keywords: ['x-text'],
    code: { source: true, esm: true },
  });
  const schema = require('yaml').parse(readFileSync(path, 'utf8'), { merge: true });
  return `${standaloneCode(ajv, ajv.compile(schema))};validate.schema = ${JSON.stringify(schema)};`;
}
