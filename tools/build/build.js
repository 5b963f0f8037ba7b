// Bundles the programs and the library into dist/. `--quick` leaves out the type declarations; `--bench` adds build/.
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { commonChunkPlugin } from './common-chunk-plugin.js';
import { compileCachePlugin } from './compile-cache-plugin.js';
import { entryPoints } from './entry-points.js';
import { schemaPlugin } from './schema-plugin.js';

const listFiles = (directories, pattern) =>
  directories
    .flatMap((directory) => readdirSync(directory, { recursive: true }).map((file) => join(directory, file)))
    .filter((file) => pattern.test(file));

const shared = {
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node26',
  // Puts constants in line. Bundling makes variables of them, which the hot loops would have to load.
  // It works only for the plain numbers at the top of a file that imports nothing.
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 200,
  sourcemap: 'linked',
  sourcesContent: false,
  logLevel: 'warning',
  plugins: [schemaPlugin],
  // Its build for Node is some 70 files, and asks the environment about every token.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  external: [
    'koffi',
    'serialport',
    'usb',
    'zeromq',
    'h5wasm',
    'terminal-kit',
    'prom-client',
    'xmlbuilder2',
    '@viz-js/viz',
    '@ts-graphviz/ast',
  ],
  // Bundled CommonJS packages ask for Node's own modules through `require`.
  banner: { js: 'const require = process.getBuiltinModule;' },
};

const COMMON = [
  /^tree\/(base|model|emulation|transport\/srp)\//,
  /^tools\/(api\/open|cli\/output)\.ts/,
  /^devices\/timing\//,
  /^devices\/blocks\/xpm\/xpm-resources\.ts/,
  /^devices\/blocks\/(timing-\w+|\w+-(monitor|aligner|builder|buffer|generator|counter)|version|i2c|pgp4|xpm-mini)\//,
  /^devices\/(rig\/emulate\.ts|wiring\/)/,
].flatMap((pattern) => listFiles(['tree', 'devices', 'tools'], pattern));
rmSync('dist', { recursive: true, force: true });
await build({
  ...shared,
  outdir: 'dist',
  plugins: [schemaPlugin, compileCachePlugin, commonChunkPlugin(COMMON, entryPoints)],
  entryPoints: entryPoints.map((file) => ({ in: file, out: basename(file, '.ts') })),
});

// Benchmarks are bundled as the programs are, so that they time the same code.
if (process.argv.includes('--bench')) {
  rmSync('build', { recursive: true, force: true });
  await build({
    ...shared,
    outdir: 'build',
    chunkNames: 'chunks/[name]-[hash]',
    external: [...shared.external, '@xterm/headless', 'scamp'],
    entryPoints: ['test/bench/workload.program.ts'],
  });
}

if (!process.argv.includes('--quick')) {
  execFileSync('node_modules/.bin/tsc', ['--emitDeclarationOnly', '--noCheck'], { stdio: 'inherit' });
}
