import t from 'tap';
import { createRenamedDevice } from '../../devices/renamed-device.ts';
import { listSettings } from '../../tree/config/index.ts';
import { RO, command, device, uint } from '../../tree/model/index.ts';
import { captureError, openTree } from '../support/trees.ts';

const OPTIONS = { board: 'encoder-kcu105', link: 'sim:' };

t.test('a value under the later name reads and writes the same field', async (t) => {
  const manager = (await openTree(t, OPTIONS)).App.TimingRx.TriggerEventManager;
  await manager.node('EvrV2CoreChannels.EvrV2ChannelReg[0].DestType').set('All');
  t.equal(await manager.node('EvrV2CoreTriggers.EvrV2ChannelReg[0].DestType').get(), 'All');
  t.equal(await manager.node('EvrV2CoreChannels.EvrV2ChannelReg[0].DestType').get(), 'All');
});

t.test("the field's access and range apply", async (t) => {
  const aligner = (await openTree(t, OPTIONS)).node('App.TimingRx.GtRxAlignCheck[1]');
  t.match((await captureError(aligner.node('LastPhase').set(1))).message, /read-only/);
  t.match((await captureError(aligner.node('PhaseTarget').set(128))).message, /PhaseTarget.*128/);
});

t.test('saved files omit the later names', async (t) => {
  const root = await openTree(t, OPTIONS);
  const paths = [...root.values(), ...listSettings(root)].map(({ path }) => path);
  t.strictSame(
    paths.filter((path) => /GtRxAlignCheck|EvrV2CoreChannels/.test(path)),
    [],
  );
});

t.test('only a writable field gets a writable alias', async (t) => {
  const block = device('Block', { Setting: uint(0, 'Setting'), Status: uint(4, 'Status', RO) });
  const { Setting, Status } = createRenamedDevice(block, 'Block').nodes;
  t.strictSame([Setting.write(5), Status.write], [{ '../Block.Setting': 5 }, undefined]);
});

t.test('a block with a command cannot be renamed', async (t) => {
  const block = device('Block', { Run: command('Run', () => {}) });
  t.throws(() => createRenamedDevice(block, 'Block'), /Block.Run is a command/);
});
