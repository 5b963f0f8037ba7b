import { dirname } from 'node:path';
import { compileSchema } from './compile-schema.js';

/** Makes `import validate from './x.schema.yml'` a compiled validator, so that no command pays for compiling it. */
export const schemaPlugin = {
  name: 'schema',
  setup(build) {
    build.onLoad({ filter: /\.schema\.yml$/ }, ({ path }) => ({
      contents: compileSchema(path),
      resolveDir: dirname(path),
    }));
  },
};
