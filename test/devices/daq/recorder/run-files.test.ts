import t from 'tap';
import {
  checkExperimentName,
  checkNewStream,
  getChunkPath,
  getSmalldataPath,
  listRunNumbers,
} from '../../../../devices/daq/recorder/run-files.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const NAME = { directory: '/data', experiment: 'rix', run: 14, stream: 2 };

t.test("paths follow psana's pattern", async (t) => {
  t.equal(getChunkPath(NAME, 3), '/data/rix-r0014-s002-c003.xtc2');
  t.equal(getSmalldataPath(NAME), '/data/smalldata/rix-r0014-s002-c000.smd.xtc2');
});

t.test('an experiment name has 1 to 64 word characters', async (t) => {
  t.doesNotThrow(() => checkExperimentName('x'.repeat(64)));
  for (const name of ['', 'x'.repeat(65), 'a-b']) t.throws(() => checkExperimentName(name), /must be 1 to 64/);
});

for (const [key, max] of Object.entries({ run: 2 ** 32 - 1, stream: 999 })) {
  t.test(`a ${key} number is an integer from 0 to ${max}`, async (t) => {
    const name = { ...NAME, directory: createTemporaryDirectory(t)() };
    for (const value of [0, max]) await t.resolves(checkNewStream({ ...name, [key]: value }));
    for (const value of [-1, 0.5, max + 1]) {
      await t.rejects(checkNewStream({ ...name, [key]: value }), new RegExp(`${key} number .* received ${value}`));
    }
  });
}

t.test('a stream is rejected if a later chunk of it exists', async (t) => {
  const getPath = createTemporaryDirectory(t);
  getPath('rix-r0014-s002-c007.xtc2', '');
  await t.rejects(checkNewStream({ ...NAME, directory: getPath() }), /c007.xtc2 exists/);
});

t.test('listRunNumbers ignores files that are not recordings', async (t) => {
  const getPath = createTemporaryDirectory(t);
  for (const name of ['a-r0003.dat', 'b-r0005-s000-c000.xtc2.inprogress', 'notes.txt']) getPath(name, '');
  t.strictSame(await listRunNumbers(getPath()), new Set([3, 5]));
});
