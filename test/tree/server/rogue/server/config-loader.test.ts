import { writeFileSync } from 'node:fs';
import t from 'tap';
import { uint } from '../../../../../tree/model/index.ts';
import { loadListedSettings } from '../../../../../tree/server/rogue/server/config-loader.ts';
import { openMemoryBoard } from '../../../../support/memory-board.ts';
import { createTemporaryDirectory } from '../../../../support/programs.ts';

async function prepareLoad(t, settings) {
  const { root, link } = await openMemoryBoard(t, {
    Listed: uint(0, ''),
    Other: uint(4, ''),
    Staged: uint(8, '', { appliedBy: 'Apply' }),
    Apply: uint(32, '', { access: 'wo', config: false }),
  });
  const file = createTemporaryDirectory(t)('a.yml');
  writeFileSync(file, `Root: { ${settings} }\n`);
  const writtenAddresses = [];
  link.before = (op, address) => void (op !== 'read' && writtenAddresses.push(address));
  return {
    writtenAddresses,
    loadFile: (...names) => loadListedSettings(root, file, ({ name }) => names.includes(name)),
  };
}

t.test('an unlisted setting that is unchanged is not written', async (t) => {
  const { loadFile, writtenAddresses } = await prepareLoad(t, 'Listed: 1, Other: 0');
  await loadFile('Listed');
  t.strictSame(writtenAddresses, [0]);
});

t.test('a change of an unlisted setting refuses the whole file', async (t) => {
  const { loadFile, writtenAddresses } = await prepareLoad(t, 'Listed: 1, Other: 2');
  await t.rejects(loadFile('Listed'), /would change Other, which .*--rogue-write/);
  t.strictSame(writtenAddresses, []);
});

t.test('the field that applies a setting must be listed too', async (t) => {
  const { loadFile, writtenAddresses } = await prepareLoad(t, 'Staged: 1');
  await t.rejects(loadFile('Staged'), /would change Apply/);
  await loadFile('Staged', 'Apply');
  t.strictSame(writtenAddresses, [8, 32]);
});
