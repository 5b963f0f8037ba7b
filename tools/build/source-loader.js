// `node --import ./tools/build/source-loader.js FILE.ts` runs the source unbundled. Node strips the types, and this compiles the schemas.
import { enableCompileCache, registerHooks } from 'node:module';
import { fileURLToPath } from 'node:url';
import { compileSchema } from './compile-schema.js';

const REQUIRE = "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);";

// Cached code gives imprecise coverage.
if (!process.env.NODE_V8_COVERAGE) enableCompileCache();

registerHooks({
  load(url, context, nextLoad) {
    if (!url.endsWith('.schema.yml')) return nextLoad(url, context);
    return { format: 'module', source: REQUIRE + compileSchema(fileURLToPath(url)), shortCircuit: true };
  },
});
