// Imports a user's module: a board, a plugin, a sequence, a stimulus or a feedback script.
import { realpathSync, statSync } from 'node:fs';
import { type LoadHookSync, type ResolveHookSync, registerHooks, stripTypeScriptTypes } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { InputError } from './errors.ts';
import { formatSystemError } from './files.ts';
import { suppressWarnings } from './warnings.ts';

const SCAMP_SPECIFIER = /^scamp(?:\/([\w-]+))?$/;
const TYPESCRIPT_URL = /\.m?ts$/;
const ERASABLE_SYNTAX_HINT =
  'Node runs only erasable TypeScript: replace each enum, namespace and parameter property with plain JavaScript.';

/** URLs of the modules that `importDefaultExport` was called with. */
const entryUrls = new Set<string>();
/** URLs of all user modules and of their transitive imports. The hooks leave the imports of other modules unchanged. */
const userUrls = new Set<string>();

/** Resolves `scamp` to the running copy, since the classes of a second copy would fail `instanceof` checks. */
const resolveUserImport: ResolveHookSync = (specifier, context, nextResolve) => {
  const isUserImport = userUrls.has(context.parentURL ?? '');
  if (!isUserImport && !entryUrls.has(specifier)) return nextResolve(specifier, context);
  const scampMatch = SCAMP_SPECIFIER.exec(specifier);
  if (scampMatch) {
    const sourceEntry = `../../tools/entries/${scampMatch[1] ?? 'index'}.ts`;
    const target = TYPESCRIPT_URL.test(import.meta.url) ? sourceEntry : specifier;
    return nextResolve(target, { ...context, parentURL: import.meta.url });
  }
  if (entryUrls.has(specifier)) {
    // The format is explicit, so that a board or a plugin is an ES module whatever the nearest package.json declares.
    const format = TYPESCRIPT_URL.test(specifier) ? 'module-typescript' : 'module';
    return { url: specifier, format, shortCircuit: true };
  }
  const result = nextResolve(specifier, context);
  userUrls.add(result.url);
  return TYPESCRIPT_URL.test(result.url) ? { ...result, format: 'module-typescript' } : result;
};

/** Strips the types of a user's module under node_modules, which Node itself rejects. */
const loadUserSource: LoadHookSync = (url, context, nextLoad) => {
  if (!userUrls.has(url) || !TYPESCRIPT_URL.test(url) || !url.includes('/node_modules/')) return nextLoad(url, context);
  const text = new TextDecoder().decode(nextLoad(url, context).source as Uint8Array);
  return { format: 'module', source: suppressWarnings(() => stripTypeScriptTypes(text, { sourceUrl: url })) };
};

/** Returns the canonical path of the module `file`. Throws an InputError if it is not a readable file. */
export function resolveModuleFile(file: string): string {
  let path: string;
  try {
    path = realpathSync(file);
  } catch (error) {
    throw new InputError(`Cannot read ${file}: ${formatSystemError(error)}.`);
  }
  if (statSync(path).isFile() && /\.m?[jt]s$/.test(path)) return path;
  throw new InputError(`${file}: A module must be a file with the extension .ts, .mts, .js or .mjs.`);
}

/** Returns `PATH:LINE` of the innermost frame of `error` that is in a user's module, if there is one. */
function findUserLocation({ stack = '' }: Error): string | undefined {
  const [, url, line] = stack.matchAll(/(file:\/\/\S+?):(\d+)/g).find((match) => userUrls.has(match[1])) ?? [];
  return url && `${fileURLToPath(url)}:${line}`;
}

/** Converts an exception from the code of the module `file` to an InputError that names the file and the line. */
export function createModuleError(file: string, error: unknown): InputError {
  if (!(error instanceof Error)) return new InputError(`${file}: The module threw ${String(error)}.`);
  const location = findUserLocation(error);
  const { code } = error as NodeJS.ErrnoException;
  const lines = [
    `${file}: ${error.name}: ${error.message}`,
    location && `  at ${location}`,
    code === 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX' && ERASABLE_SYNTAX_HINT,
  ];
  return Object.assign(new InputError(lines.filter(Boolean).join('\n')), { cause: error });
}

/** Imports `file` in the format that Node selects for it. In the module, `scamp` resolves to the running copy. */
export async function importUserModule<Exports = Record<string, unknown>>(file: string): Promise<Exports> {
  // Node identifies a module by its URL after resolving symbolic links.
  const url = import.meta.resolve(pathToFileURL(file).href);
  if (userUrls.size === 0) registerHooks({ resolve: resolveUserImport, load: loadUserSource });
  userUrls.add(url);
  return import(url);
}

/** Runs the module `file`, once in each process, and returns its default export. */
export async function importDefaultExport(file: string): Promise<unknown> {
  const path = resolveModuleFile(file);
  entryUrls.add(pathToFileURL(path).href);
  const module = await importUserModule(path).catch((error: unknown) => {
    throw createModuleError(file, error);
  });
  if ('default' in module) return module.default;
  const names = Object.keys(module).join(', ') || 'none';
  throw new InputError(`${file}: The module has no default export. Its named exports: ${names}.`);
}
