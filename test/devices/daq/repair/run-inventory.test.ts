import t from 'tap';
import { listRunFiles, parseRunName } from '../../../../devices/daq/repair/run-inventory.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

for (const path of [
  'runs/test-r0012-s001-c002.xtc2.inprogress',
  'runs/test-r0012.dat',
  'runs/smalldata/test-r0012-s000-c000.smd.xtc2.inprogress',
  'runs/smalldata/test-r0012-s000-c000.journal.inprogress',
]) {
  t.test(`${path} identifies its run`, async (t) => {
    t.strictSame(parseRunName(path), { directory: 'runs', experiment: 'test', run: 12 });
  });
}

t.test('another name is refused', async (t) => {
  t.throws(() => parseRunName('notes.txt'), /notes.txt is not named like a recording/);
});

t.test('only files of the run are listed, and a file with both names is refused', async (t) => {
  const file = createTemporaryDirectory(t);
  const name = { directory: file(), experiment: 'test', run: 1 };
  for (const stem of ['test-r0002', 'other-r0001']) file(`${stem}-s000-c000.xtc2.inprogress`, '');
  await t.rejects(listRunFiles(name), /has no file of the run test-r0001/);
  const path = file('test-r0001-s000-c000.xtc2.inprogress', '');
  t.strictSame((await listRunFiles(name)).unfinishedPaths, [path]);
  file('test-r0001-s000-c000.xtc2', '');
  await t.rejects(listRunFiles(name), /Both .* exist/);
});
