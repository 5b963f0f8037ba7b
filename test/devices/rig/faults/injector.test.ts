import t from 'tap';
import { ENCODER_FIRMWARE } from '../../../../devices/boards/encoder-kcu105/encoder-kcu105.ts';
import { FaultInjector } from '../../../../devices/rig/faults/injector.ts';
import { openEmulatedBoards } from '../../../support/emulated-rig.ts';

async function createInjector(t) {
  const { rig, clock, roots } = await openEmulatedBoards(t, ['encoder-kcu105']);
  return { rig, clock, encoder: roots[0], injector: new FaultInjector(rig) };
}

t.test('a fault name is case-insensitive', async (t) => {
  const { injector } = await createInjector(t);
  injector.inject('Stuck-Bit');
  t.equal(injector.isInjected('stuck-bit'), true);
});

t.test('an unknown name is rejected with a suggestion', async (t) => {
  const { injector } = await createInjector(t);
  t.throws(() => injector.inject('stuck-bat'), /Unknown fault "stuck-bat".*stuck-bit/);
});

t.test('a fault requires one of its models', async (t) => {
  const { injector } = await createInjector(t);
  t.equal(injector.canInject('pgp-link-down'), true);
  t.throws(() => injector.inject('overheating'), /requires an emulated card/);
});

t.test('a fault that was injected twice is undone by one removal', async (t) => {
  const { encoder, injector } = await createInjector(t);
  for (let index = 0; index < 2; index++) injector.inject('wrong-firmware-version');
  injector.remove('wrong-firmware-version');
  t.equal(await encoder.Core.AxiVersion.FpgaVersion.get(), ENCODER_FIRMWARE);
});

t.test('neighbour-disturbed has no effect after its removal', async (t) => {
  const { encoder, injector } = await createInjector(t);
  const aligner = encoder.node('App.TimingRx.GthRxAlignCheck[0]');
  injector.inject('neighbour-disturbed');
  await aligner.ResetLen.set(4);
  t.equal(await aligner.PhaseTarget.get(), 0x11);
  injector.remove('neighbour-disturbed');
  await aligner.ResetLen.set(5);
  t.equal(await aligner.PhaseTarget.get(), 0x11);
});

t.test('timing-link-flaps drops the link every 100 ms until the injector closes', async (t) => {
  const { clock, encoder, injector } = await createInjector(t);
  injector.inject('timing-link-flaps');
  await clock.sleep(250);
  injector.close();
  await clock.sleep(250);
  t.equal(await encoder.App.TimingRx.TimingFrameRx.RxRstCount.get(), 3);
});

t.test('alarm-during-run latches the alarm at 5000 events', async (t) => {
  const { rig, clock, encoder, injector } = await createInjector(t);
  injector.inject('alarm-during-run');
  const latches: unknown[] = [];
  for (const frames of [4999, 1]) {
    rig.encoderEvents.countFrames(frames, 64);
    await clock.sleep(10);
    latches.push(Number(await encoder.App.Fmc.Elatch.get()));
  }
  t.strictSame(latches, [0, 1]);
});
