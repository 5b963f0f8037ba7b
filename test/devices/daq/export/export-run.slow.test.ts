import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { FIRST_SECOND } from '../../../../devices/blocks/pattern-generator/pattern-generator.model.ts';
import { exportRun } from '../../../../devices/daq/export/export-run.ts';
import { createArrayField, createXtcBlock } from '../../../../devices/daq/recorder/blocks.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { projectDirectory, readJson, roguePython } from '../../../support/paths.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import {
  findWrongAbsolute,
  findWrongQuadrature,
  openWithModels,
  readStream,
} from '../../../support/recorded-positions.ts';
import { openHdf5, readCsvColumns, writeStream } from './runs.ts';

const python = roguePython ?? 'python3';
const needsH5py = { skip: spawnSync(python, ['-c', 'import h5py']).status !== 0 && `${python} cannot import h5py` };
const PRINT_DATASETS = `import h5py, json, sys
with h5py.File(sys.argv[1]) as file:
    print(json.dumps({name: list(map(str, file[name][:].tolist())) for name in file if name != 'slow'}))`;

async function exportStream(t, name, streamOptions) {
  const file = createTemporaryDirectory(t);
  await exportRun(await writeStream(t, streamOptions), { outputFile: file(name) });
  return file;
}

t.test('an emulated run of two steps and several chunks', async (t) => {
  const file = createTemporaryDirectory(t);
  const { root, axis } = await openWithModels({ sim: true });
  await using _ = root;
  await root.Sim.Encoder.Motion.set('Still');
  const origin = (await root.Sim.Encoder.Place.get()) - (await root.Encoder.App.Fmc.Position.get());
  await root.Sim.Encoder.Motion.set('Scan');
  await root.setAll({ 'Recorder.Folder': file(), 'Recorder.ChunkBytes': 65_536, 'RunControl.Group[0].Rate': '1kHz' });
  for (const eventCount of [1000, 200]) await root.RunControl.Step.exec(eventCount);
  await root.RunControl.Stop.exec();
  const input = [file('scamp-r0001-s001-c001.xtc2')];
  await exportRun(input, { outputFile: file('run.h5') });
  const { warnings } = await exportRun(input, { outputFile: file('run.csv') });
  t.strictSame(warnings, ['The homing state at BeginRun was "not homed", so angle has an unknown offset.']);

  const checkColumns = (t, { timestamp, step, damage, position, angle, absolute_position }) => {
    const events = Array.from(timestamp, BigInt).map((stamp, row) => ({
      timeNs: (Number(stamp >> 32n) - FIRST_SECOND) * 1e9 + Number(BigInt.asUintN(32, stamp)),
      damage: Number(damage[row]),
      quadrature: Number(position[row]),
      interpolated: Number(absolute_position[row]),
    }));
    t.strictSame(
      events.map(({ timeNs }) => timeNs),
      readStream(file(), 0).map(({ timeNs }) => timeNs),
    );
    t.strictSame(Array.from(step, Number), [...Array(1000).fill(1), ...Array(200).fill(2)]);
    t.strictSame(new Set(Array.from(damage, Number)), new Set([0]));
    t.ok(new Set(position).size > 100, 'the axis moves');
    t.strictSame(findWrongQuadrature(events, axis, origin), []);
    t.strictSame(findWrongAbsolute(events, axis, 2), []);
    t.strictSame(
      Array.from(angle, Number),
      events.map(({ quadrature }) => quadrature / 150),
    );
  };

  await t.test('h5wasm reads the ground truth, and the attributes', async (t) => {
    const hdf5 = await openHdf5(t, file('run.h5'));
    checkColumns(t, Object.fromEntries(hdf5.keys().map((name) => [name, hdf5.get(name).value])));
    const values = ['origin', 'emulated', 'homing_state', 'counts_per_microradian'].map(
      (name) => hdf5.attrs[name].value,
    );
    t.strictSame(values, ['emulated', 1, 'not homed', 150]);
    t.equal(hdf5.get('angle').attrs.units.value, 'urad');
  });
  await t.test('h5py reads the ground truth', needsH5py, async (t) => {
    checkColumns(t, JSON.parse(execFileSync(python, ['-c', PRINT_DATASETS, file('run.h5')], { encoding: 'utf8' })));
  });
  await t.test('the CSV has the ground truth and the emulated label', async (t) => {
    const columns = readCsvColumns(file('run.csv'));
    checkColumns(t, columns);
    t.strictSame(new Set(columns.EMULATED), new Set(['1']));
    t.equal(readJson(file('run.attributes.json')).columns.angle.units, 'urad');
  });
});

t.test('a recording of release 0093c64 has positions, and no angle calibration', async (t) => {
  const outputFile = createTemporaryDirectory(t)('run.csv');
  const { warnings } = await exportRun([join(projectDirectory, 'test/data/release-0093c64/recording.xtc2')], {
    outputFile,
  });
  const { position, angle } = readCsvColumns(outputFile);
  t.strictSame(position.slice(0, 2), ['199', '221']);
  t.strictSame(new Set(angle), new Set(['nan']));
  t.match(warnings[0], /no angle calibration/);
});

t.test('SlowUpdates have exact integers, text and stale flags, across batches', async (t) => {
  const slowVariables = [
    { name: 'A.Count', type: 'INT64' },
    { name: 'Mode', type: 'CHARSTR' },
    { name: 'Level', type: 'DOUBLE' },
  ];
  const slowValues = [
    ...Array.from({ length: 1024 }, () => ({ 'A.Count': 2n ** 60n + 1n, Mode: '=µ', Level: 0.5 })),
    {},
  ];
  const hdf5 = await openHdf5(t, (await exportStream(t, 'run.h5', { slowVariables, slowValues }))('run.h5'));
  const csv = readCsvColumns((await exportStream(t, 'run.csv', { slowVariables, slowValues }))('run.slow.csv'));
  const names = ['A_Count', 'A_Count_stale', 'Mode', 'Level'];
  t.strictSame(
    names.map((name) => Array.from(hdf5.get(`slow/${name}`).value).slice(1023)),
    [
      [2n ** 60n + 1n, 0n],
      [0, 1],
      ['=µ', ''],
      [0.5, NaN],
    ],
  );
  t.strictSame(
    names.map((name) => csv[name].slice(1023)),
    [
      ['1152921504606846977', 'nan'],
      ['0', '1'],
      ["'=µ", ''],
      ['0.5', 'nan'],
    ],
  );
  t.equal(hdf5.get('slow/A_Count').attrs.path.value, 'A.Count');
});

t.test('an array field is a two-dimensional dataset, across batches', async (t) => {
  const times = Array.from({ length: 600 }, (_, index) => 100 + index);
  const waveform = Uint16Array.from({ length: 600 * 4096 }, (_, index) => index % 65_521);
  const events = [createXtcBlock('diode', 'diode', 'raw', [1, 0, 0], [createArrayField('waveform', 'UINT16', 4096)])];
  const file = await exportStream(t, 'run.h5', { times, events, blocks: [{ columns: { waveform } }] });
  const { shape, value } = (await openHdf5(t, file('run.h5'))).get('waveform');
  t.strictSame(shape, [600, 4096]);
  t.ok(value.every((element, index) => element === waveform[index]));
});

t.test('a run without events has empty datasets', async (t) => {
  const file = await exportStream(t, 'run.H5', { times: [], slowVariables: [{ name: 'Mode', type: 'CHARSTR' }] });
  const hdf5 = await openHdf5(t, file('run.H5'));
  t.strictSame(
    ['timestamp', 'slow/Mode'].map((name) => hdf5.get(name).shape),
    [[0], [0]],
  );
});

t.test('a hardware run has no label column', async (t) => {
  const file = await exportStream(t, 'run.csv', { origin: 'hardware' });
  t.strictSame(Object.keys(readCsvColumns(file('run.csv'))), ['timestamp', 'time', 'step', 'damage', 'value']);
});

for (const name of ['run.h5', 'run.csv']) {
  t.test(`an aborted export to ${name} leaves no file`, async (t) => {
    const file = createTemporaryDirectory(t);
    const controller = new AbortController();
    const options = { outputFile: file(name), signal: controller.signal, onProgress: () => controller.abort() };
    await t.rejects(exportRun(await writeStream(t), options), { name: 'AbortError' });
    t.strictSame(readdirSync(file()), []);
  });
}

t.test('an unknown extension or a missing output directory is an input error', async (t) => {
  await t.rejects(exportStream(t, 'run.txt'), { name: 'InputError', message: /must end in .h5, .hdf5 or .csv/ });
  await t.rejects(exportStream(t, 'absent/run.h5'), { name: 'InputError', message: /Cannot write .*no such file/ });
});

t.test('the values of a damaged SlowUpdate are stale', async (t) => {
  const file = await exportStream(t, 'run.csv', {
    slowVariables: [{ name: 'Count', type: 'INT64' }],
    slowValues: [{ Count: 3 }],
    transitionDamage: { SlowUpdate: 4 },
  });
  const { damage, Count, Count_stale } = readCsvColumns(file('run.slow.csv'));
  t.strictSame([damage, Count, Count_stale], [['4'], ['nan'], ['1']]);
});

t.test('only a repaired run has the attribute and the warning', async (t) => {
  for (const repaired of [0, 1]) {
    const file = createTemporaryDirectory(t);
    const chunks = await writeStream(t, { transitionDamage: { EndRun: repaired * DAMAGE.Repaired } });
    const { warnings } = await exportRun(chunks, { outputFile: file('run.csv') });
    t.equal(readJson(file('run.attributes.json')).repaired, repaired);
    t.equal(warnings.filter((warning) => /interrupted and repaired/.test(warning)).length, repaired);
  }
});

t.test('of two concurrent exports to one path, one fails and the other is complete', async (t) => {
  const file = createTemporaryDirectory(t);
  const runs = [await writeStream(t, { run: 1, times: [100] }), await writeStream(t, { run: 2, times: [200] })];
  const results = await Promise.allSettled(runs.map((chunks) => exportRun(chunks, { outputFile: file('run.csv') })));
  t.strictSame(results.map(({ status }) => status).toSorted(), ['fulfilled', 'rejected']);
  t.strictSame(readCsvColumns(file('run.csv')).value, [String(100 * readJson(file('run.attributes.json')).run)]);
  t.equal(readdirSync(file()).length, 3);
});
