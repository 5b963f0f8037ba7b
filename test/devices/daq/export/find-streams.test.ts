import { mkdirSync } from 'node:fs';
import t from 'tap';
import { findStreams } from '../../../../devices/daq/export/find-streams.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const FIRST = 'a-r0001-s000-c000.xtc2';

function createFiles(t, names) {
  const file = createTemporaryDirectory(t);
  for (const directory of ['smalldata', 'other']) mkdirSync(file(directory));
  for (const name of names) file(name, '');
  return file;
}

t.test('any chunk identifies all streams and chunks of its run only', async (t) => {
  const streams = [[FIRST, 'a-r0001-s000-c001.xtc2'], ['a-r0001-s001-c000.xtc2']];
  const file = createFiles(t, [...streams.flat(), 'a-r0002-s002-c000.xtc2']);
  const expected = streams.map((chunks) => chunks.map((name) => file(name)));
  t.strictSame(findStreams([expected[0][1]]), expected);
  t.strictSame(findStreams(expected.flat()), expected);
});

t.test('a renamed file is one stream', async (t) => {
  const file = createFiles(t, ['b.xtc2', FIRST]);
  t.strictSame(findStreams([file('b.xtc2'), file('b.xtc2')]), [[file('b.xtc2')]]);
});

for (const [subject, inputs, otherFiles, message] of [
  ['a missing first stream', ['a-r0001-s001-c000.xtc2'], [], /s000-c000.xtc2: stream 0 of the run is missing/],
  ['a missing last stream', [FIRST], ['smalldata/a-r0001-s001-c000.smd.xtc2'], /stream 1 of the run is missing/],
  ['a missing chunk', [FIRST], ['a-r0001-s000-c002.xtc2'], /c001.xtc2: chunk 1 of stream 0 is missing/],
  ['an unfinished stream', [FIRST], ['a-r0001-s001-c000.xtc2.inprogress'], /s001.*unfinished.*scamp repair/],
  ['another run number', [FIRST, 'a-r0002-s001-c000.xtc2'], [], /not streams of one run/],
  ['one name in two directories', [FIRST, `other/${FIRST}`], [], /they have the same name/],
  ['a .dat file', ['a.DAT'], [], /export reads XTC2 streams/],
  ['a smalldata file', ['smalldata/a-r0001-s000-c000.smd.xtc2'], [], /only an index/],
]) {
  t.test(`${subject} is an error`, async (t) => {
    const file = createFiles(t, [inputs, otherFiles].flat());
    t.throws(() => findStreams(inputs.map((name) => file(name))), { name: 'InputError', message });
  });
}

t.test('a directory or a nonexistent file is an error', async (t) => {
  const file = createFiles(t, []);
  t.throws(() => findStreams([file()]), /not a regular file/);
  t.throws(() => findStreams([file(FIRST)]), /Cannot read .*: no such file/);
});
