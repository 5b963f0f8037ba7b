import { existsSync, readdirSync } from 'node:fs';
import t from 'tap';
import { checkOutput, claimRunNumber } from '../../../../devices/daq/recorder/run-claim.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

t.test('concurrent claims get distinct numbers', async (t) => {
  const directory = createTemporaryDirectory(t)('runs');
  const claims = await Promise.all(Array.from({ length: 5 }, () => claimRunNumber(directory, undefined)));
  t.strictSame(claims.map(({ runNumber }) => runNumber).toSorted(), [1, 2, 3, 4, 5]);
});

t.test('the number follows the highest run of any experiment, finished or not', async (t) => {
  const getPath = createTemporaryDirectory(t);
  getPath('a-r0002-s000-c000.xtc2', '');
  getPath('b-r0007-s000-c000.xtc2.inprogress', '');
  t.equal((await claimRunNumber(getPath(), undefined)).runNumber, 8);
});

t.test('a released claim leaves no file', async (t) => {
  const directory = createTemporaryDirectory(t)();
  await (await claimRunNumber(directory, 3))[Symbol.asyncDispose]();
  t.strictSame(readdirSync(directory), []);
});

t.test('a requested number that another experiment has used is rejected', async (t) => {
  const getPath = createTemporaryDirectory(t);
  getPath('other-r0003.dat', '');
  await t.rejects(claimRunNumber(getPath(), 3), /Run 3 exists/);
  t.strictSame(readdirSync(getPath()), ['other-r0003.dat']);
});

t.test('checking an output creates no directory', async (t) => {
  const directory = createTemporaryDirectory(t)('a/b');
  await checkOutput({ directory, experiment: 'scamp' });
  t.equal(existsSync(directory), false);
});

t.test('an output directory under a file is rejected', async (t) => {
  const directory = `${createTemporaryDirectory(t)('file', '')}/runs`;
  await t.rejects(checkOutput({ directory, experiment: 'scamp' }), /is not a directory/);
});

t.test('a claim in a path that is a file is rejected', async (t) => {
  await t.rejects(claimRunNumber(createTemporaryDirectory(t)('file', ''), undefined), /Cannot create files in/);
});

t.test('checking an output rejects only a run number that exists', async (t) => {
  const getPath = createTemporaryDirectory(t);
  getPath('other-r0003.dat', '');
  const checkRunNumber = (runNumber) => checkOutput({ directory: getPath(), experiment: 'scamp', runNumber });
  await t.rejects(checkRunNumber(3), /Run 3 exists/);
  await t.resolves(checkRunNumber(4));
});
