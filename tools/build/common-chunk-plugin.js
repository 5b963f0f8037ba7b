import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';

/**
 * Splitting would give nearly each of the `common` files a chunk of its own, and Node takes longer to load a module than
 * to run one. Imported by every entry and every lazy import, they share one.
 */
export const commonChunkPlugin = (common, entries) => ({
  name: 'common-chunk',
  setup(build) {
    const module = (contents) => ({ contents, resolveDir: '.' });
    build.onResolve({ filter: /^common$/ }, ({ path }) => ({ path, namespace: 'common' }));
    build.onLoad({ filter: /./, namespace: 'common' }, () =>
      module(common.map((file) => `import './${file}';`).join('')),
    );
    build.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import' ? { path: relative('.', resolve(resolveDir, path)), namespace: 'lazy' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) =>
      module(`import 'common'; export * from './${path}';`),
    );
    build.onLoad({ filter: /\.ts$/ }, ({ path }) =>
      entries.includes(relative('.', path))
        ? { contents: `${readFileSync(path, 'utf8')}import 'common';`, loader: 'ts' }
        : undefined,
    );
  },
});
