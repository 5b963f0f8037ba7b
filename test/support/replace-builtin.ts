import { syncBuiltinESMExports } from 'node:module';

/** Replaces an export of a built-in module for the duration of the test, also in modules that import it by name. */
export function replaceBuiltin(t, module: object, name: string, replacement: unknown): void {
  const setExport = (value: unknown) => {
    module[name] = value;
    syncBuiltinESMExports();
  };
  const original = module[name];
  setExport(replacement);
  t.after(() => setExport(original));
}
