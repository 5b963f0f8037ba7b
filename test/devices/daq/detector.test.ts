import { globSync, readFileSync } from 'node:fs';
import t from 'tap';
import { BUILT_IN_RIG } from '../../../devices/rig/built-in-rig.ts';
import { open } from '../../../tools/api/open.ts';
import { runScamp } from '../../support/cli.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

const ENCODER = { board: 'encoder-kcu105', link: 'sim:' };

async function listDetectors(file) {
  const [configure] = (await runScamp(['dump', '--json', file])).stdout.split('\n');
  const names = JSON.parse(configure).names.filter(({ detType }) => detType.endsWith('encoder'));
  return [...new Set(names.map(({ detName, segment }) => `${detName} ${segment}`))];
}

t.test('a rig names each detector and its segment', async (t) => {
  const { receivers, absoluteEncoder } = BUILT_IN_RIG;
  const rig = {
    ...BUILT_IN_RIG,
    receivers: { ...receivers, Encoder: { group: 0, detector: 'mono_hrencoder', segment: 2 } },
    absoluteEncoder: { ...absoluteEncoder, detector: 'mono_encoder' },
  };
  await using root = await open({ rig });
  await root.node('Recorder').setAll({ Folder: createTemporaryDirectory(t)(), Events: 10 });
  await root.node('Recorder.Record').exec();
  const { files } = JSON.parse(await root.node('Recorder.Summary').get());
  t.strictSame(await Promise.all(files.map(listDetectors)), [['mono_hrencoder 2'], ['mono_encoder 0']]);
});

t.test('two boards cannot have the same name and segment', async (t) => {
  const rig = { boards: { A: ENCODER, B: ENCODER }, receivers: { A: { detector: 'mono' }, B: { detector: 'mono' } } };
  await t.rejects(open({ rig }), /A and B are both the detector "mono"/);
});

t.test('a detector cannot have a name that the file format uses', async (t) => {
  await t.rejects(open({ rig: { boards: { A: ENCODER }, receivers: { A: { detector: 'scan' } } } }), /reserved/);
});

t.test('run control, the readout and the recorder name no detector type', async (t) => {
  // Export and repair read finished files, in which a block's XTC2 type identifies it.
  const files = globSync('devices/daq/**/*.ts', { exclude: ['devices/daq/{export,repair}/**'] });
  t.not(files.length, 0);
  t.strictSame(
    files.filter((file) => /'(encoder|tdet)'/.test(readFileSync(file, 'utf8'))),
    [],
  );
});
