// Replaces dist/ with modules that import the source. Coverage of a subprocess then maps to exact source ranges, whereas
// a bundle's source map reports code that was never loaded as covered.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { entryPoints } from './entry-points.js';

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
for (const file of entryPoints) {
  const exportNames = file.startsWith('tools/entries/') ? Object.keys(await import(`../../${file}`)) : [];
  const lines = [
    '#!/usr/bin/env node',
    "import '../tools/build/source-loader.js';",
    `export const { ${exportNames.join(', ')} } = await import('../${file}');`,
  ];
  writeFileSync(`dist/${basename(file, '.ts')}.js`, lines.join('\n'), { mode: 0o755 });
}
