import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import t from 'tap';
import { withoutTestLoader } from '../../support/paths.ts';

const PROJECT_DIRECTORY = resolve(import.meta.dirname, '../../..');
const TSC = join(PROJECT_DIRECTORY, 'node_modules/.bin/tsc');
const VALID_SOURCE = `import { type BoardDefinition, choice, device, open, times, uint } from 'scamp';
import { axiVersion } from 'scamp/blocks';
import type { EmulatedBoard } from 'scamp/emulation';
import type { Fixture } from 'scamp/hil';
export const root = await open({ board: 'encoder-kcu105', sim: true });
export const position: number = await root.App.Fmc.Position.get();
class Model { constructor(board: EmulatedBoard) { board.restart(); } }
export const board: BoardDefinition =
  { type: 'a', rootName: 'A', reach: 'srp', map: axiVersion, model: { load: async () => Model } };
export const getRoot = (fixture: Fixture) => fixture.root;
export const indexed = await open({ sim: true, board: device('', {
  'Config[7]': choice(0, '', { 0: 'Idle', 1: 'Spare', 2: 'Spare' }),
  'a[0][1]': uint([{ offset: 4 }, { offset: 12, bits: 21 }], ''),
  'a[2]': times(2, (index) => uint([{ offset: 16 + 4 * index }, { offset: 32 + 4 * index, bits: 22 }], '')),
  'Mask[3:0]': uint(64, ''),
}) });
export const label: 'Idle' | 'Spare (1)' | 'Spare (2)' | \`INVALID: \${number}\` = await indexed.Config[7].get();
await indexed.Config[7].set('Spare');
export const numbers: number[] = [await indexed.a[0][1].get(), await indexed['Mask[3:0]'].get()];
export const wide: bigint = await indexed.a[2][1].get();`;
const INVALID_STATEMENTS = {
  'misspelled-path': 'root.App.Fmc.Positon.get();',
  'wrong-type': 'export const text: string = await root.App.Fmc.Position.get();',
  'absent-index': 'indexed.Config[0].get();',
  'internal-method': "root.node('App').addChild(root.node('Core'));",
};

// The declarations are emitted into a copy of the package, since a quick build omits them.
const directory = t.testdir({
  'valid.ts': VALID_SOURCE,
  ...Object.fromEntries(
    Object.entries(INVALID_STATEMENTS).map(([name, statement]) => [
      `${name}.ts`,
      `import { indexed, root } from './valid.js';\n${statement}`,
    ]),
  ),
  'tsconfig.json': JSON.stringify({
    compilerOptions: {
      target: 'ESNext',
      module: 'NodeNext',
      types: ['node'],
      strict: true,
      skipLibCheck: false,
      noEmit: true,
    },
    include: ['*.ts'],
  }),
});
copyFileSync(join(PROJECT_DIRECTORY, 'package.json'), join(directory, 'package.json'));
symlinkSync(join(PROJECT_DIRECTORY, 'node_modules'), join(directory, 'node_modules'));
execFileSync(
  ...withoutTestLoader(TSC, ['--emitDeclarationOnly', '--noCheck', '--outDir', join(directory, 'dist/types')]),
  {
    cwd: PROJECT_DIRECTORY,
  },
);
const { stdout } = spawnSync(...withoutTestLoader(TSC, ['--pretty', 'false']), { cwd: directory, encoding: 'utf8' });
const listErrors = (name: string): string[] => stdout.split('\n').filter((line) => line.startsWith(`${name}.ts(`));

await t.test('a program that uses every export compiles', async (t) => {
  t.strictSame(listErrors('valid'), []);
});

await t.test('a misspelled path does not compile', async (t) => {
  t.match(listErrors('misspelled-path').join(), /Property 'Positon' does not exist/);
});

await t.test("a field's value has its declared type", async (t) => {
  t.match(listErrors('wrong-type').join(), /'number' is not assignable to type 'string'/);
});

await t.test('an index that the map omits does not compile', async (t) => {
  t.match(listErrors('absent-index').join(), /type '0' can't be used to index/);
});

await t.test('internal methods of Node are not in the public types', async (t) => {
  t.match(listErrors('internal-method').join(), /Property 'addChild' does not exist/);
});

await t.test('the declarations compile without their internal members', async (t) => {
  t.strictSame(
    stdout.split('\n').filter((line) => line.startsWith('dist/')),
    [],
  );
});
