import { mkdirSync, mkdtempDisposableSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import t from 'tap';
import { loadStimulus } from '../../../devices/regression/stimulus.ts';
import { loadBoard } from '../../../tools/api/boards.ts';
import { importDefaultExport, importUserModule } from '../../../tree/base/user-module.ts';
import { InputError } from '../../../tree/base/errors.ts';

// The directory is outside the package, so Node alone cannot resolve `scamp` from it.
const directory = mkdtempDisposableSync(join(tmpdir(), 'scamp-modules-'));
t.teardown(() => directory.remove());

function writeModule(name, text) {
  const file = join(directory.path, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}
writeModule('package.json', '{ "type": "commonjs" }');
const EXPORT_CLASS = "export { InputError as default } from 'scamp';";

t.test('`scamp` is the running copy, in each module format and in transitive imports', async (t) => {
  writeModule('helper.ts', EXPORT_CLASS);
  for (const name of ['a.ts', 'a.mts', 'a.js', 'a.mjs', 'a #%.ts', 'node_modules/plugin/a.ts'])
    t.equal(await importDefaultExport(writeModule(name, EXPORT_CLASS)), InputError, name);
  t.equal(await importDefaultExport(writeModule('b.ts', "export { default } from './helper.ts';")), InputError);
});

t.test("the running copy takes precedence over a copy in the module's project", async (t) => {
  writeModule('project/node_modules/scamp/index.js', 'exports.InputError = class {};');
  t.equal(await importDefaultExport(writeModule('project/a.ts', EXPORT_CLASS)), InputError);
});

t.test('a module with a BOM and CRLF line endings loads', async (t) => {
  t.equal(await importDefaultExport(writeModule('crlf.ts', '\ufeffconst n: number = 1;\r\nexport default n;\r\n')), 1);
});

for (const [name, text, message] of [
  ['syntax.ts', '\nexport default {{', /syntax\.ts: SyntaxError: .*\n {2}at .*syntax\.ts:2$/],
  ['syntax.js', 'export default {{', /syntax\.js: SyntaxError: /],
  ['enum.ts', 'enum Mode { Fast }', /enum\.ts: .*enum is not supported[^]*only erasable TypeScript/],
  ['throws.mjs', '\n\nmissing();', /throws\.mjs: ReferenceError: .*\n {2}at .*throws\.mjs:3$/],
  ['string.js', 'throw "text";', /string\.js: The module threw text/],
  ['import.js', 'import "./absent.js";', /import\.js: .*Cannot find module .*absent\.js/],
  ['named.js', 'export const board = 1;', /named\.js: The module has no default export\. Its named exports: board/],
  ['common.cjs', '', /common\.cjs: A module must be a file with the extension/],
]) {
  t.test(`the error of ${name} names the file and the cause`, async (t) => {
    await t.rejects(importDefaultExport(writeModule(name, text)), { kind: 'input', message });
  });
}

t.test('a missing module is an input error', async (t) => {
  await t.rejects(loadBoard('absent.ts', ''), { kind: 'input', message: /Cannot read absent\.ts: no such file/ });
});

t.test("a module's device is a board, whose reach follows the link", async (t) => {
  const file = writeModule('board.ts', "export { axiVersion as default } from 'scamp/blocks';");
  t.hasStrict(await loadBoard(file, 'pcie:?lane=1'), { type: file, rootName: 'Root', reach: 'srp' });
  t.equal((await loadBoard(file, 'pcie:')).reach, 'card');
});

t.test('importUserModule resolves `scamp`, also through a symbolic link', async (t) => {
  const link = join(directory.path, 'link.mjs');
  symlinkSync(writeModule('link-target.mjs', EXPORT_CLASS), link);
  t.equal((await importUserModule(link)).default, InputError);
});

t.test('importUserModule keeps the CommonJS format of a module', async (t) => {
  t.equal((await importUserModule(writeModule('common.js', 'module.exports = 3;'))).default, 3);
});

t.test('a stimulus imports `scamp`', async (t) => {
  const file = writeModule('stimulus.mjs', "export { InputError as longestStep } from 'scamp';");
  t.equal((await loadStimulus(undefined, file, false)).longestStep, InputError);
});
