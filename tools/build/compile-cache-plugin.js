import { basename, dirname } from 'node:path';

/**
 * Starts each program in tools/bin with Node's compile cache enabled. The program is imported dynamically, since static
 * imports are compiled first. The cache is in dist/ because other users can write to the default, the temporary directory.
 */
export const compileCachePlugin = {
  name: 'compile-cache',
  setup(build) {
    build.onResolve({ filter: /tools\/bin\// }, ({ kind, path }) =>
      kind === 'entry-point' ? { path, namespace: 'program' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'program' }, ({ path }) => ({
      resolveDir: dirname(path),
      contents: `#!/usr/bin/env node
        process.getBuiltinModule('node:module').enableCompileCache(import.meta.dirname + '/compile-cache');
        await import('./${basename(path)}');`,
    }));
  },
};
