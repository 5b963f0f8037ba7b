import t from 'tap';
import { checkXtc2File } from '../../../../devices/daq/recorder/xtc2-checker.ts';
import { listMissingTransitions } from '../../../../devices/daq/repair/missing-transitions.ts';
import { repairRun } from '../../../../devices/daq/repair/repair-run.ts';
import { readTransitions } from '../../../../devices/daq/repair/stream-scan.ts';
import { RUN_END, RUN_START, readDatagrams } from '../recorder/streams.ts';
import { scanRun, writeRun } from './killed-runs.ts';

const RUN = [...RUN_START, 2, 'SlowUpdate', 2, 'Disable', 'EndStep', 'BeginStep', 'Enable', 2, ...RUN_END];

t.test('two streams that end at any two datagrams lack only what makes their transitions equal', async (t) => {
  const listTransitions = (scan, scans) => [...readTransitions(scan, 0), ...listMissingTransitions(scan, scans)];
  const prefixScans = [];
  for (let length = 0; length <= RUN.length; length++)
    prefixScans.push(...(await scanRun((await writeRun(t, [RUN.slice(0, length)])).name)));
  for (const [length, first] of prefixScans.entries()) {
    const results = prefixScans.map((second) => [first, second].map((scan) => listTransitions(scan, [first, second])));
    t.strictSame(
      results.map(([transitions]) => transitions),
      results.map(([, transitions]) => transitions),
      `stream 0 has ${length} items`,
    );
    t.strictSame(new Set(results.map(([transitions]) => transitions.at(-1).service)), new Set(['EndRun']));
  }
});

for (const lengths of [
  [0, 0],
  [0, 7],
  [1, 0],
  [4, 4],
  [5, RUN.length],
]) {
  t.test(`streams of ${lengths.join(' and ')} items pass the check after a repair`, async (t) => {
    const { name, writers } = await writeRun(
      t,
      lengths.map((length) => RUN.slice(0, length)),
    );
    await repairRun(name);
    const files = writers.flatMap(({ chunks, smalldata }) => [...chunks, smalldata]);
    t.strictSame(
      files.flatMap((file) => checkXtc2File(file).faults),
      [],
    );
  });
}

t.test('lost motor positions are NaN, and lost slow values are stale', async (t) => {
  const options = { motors: ['x'], slowVariables: [{ name: 'Level', type: 'DOUBLE' }] };
  const { name, chunks } = await writeRun(t, [RUN.slice(0, 2), RUN], [options]);
  await repairRun(name);
  const getValues = (expected) =>
    readDatagrams(chunks[0])
      .filter(({ service }) => service === expected)
      .map(({ values }) => Object.values(values)[0]);
  t.strictSame(
    getValues('BeginStep').map((values) => values.map(Number)),
    [
      [NaN, 1],
      [NaN, 2],
    ],
  );
  const [[staleFlags, level]] = getValues('SlowUpdate');
  t.strictSame([staleFlags.elements[0] & 1, level], [1, NaN]);
});

for (const [name, items] of Object.entries({
  'another transition': [...RUN_START, 2, 'Disable'],
  'another timestamp': [...RUN_START, 1, 'SlowUpdate'],
  'an event after a missing transition': [...RUN_START, 4],
})) {
  t.test(`a stream with ${name} is refused`, async (t) => {
    const scans = await scanRun((await writeRun(t, [items, RUN])).name);
    t.throws(() => [...listMissingTransitions(scans[0], scans)], /have different transitions/);
  });
}
