import t from 'tap';
import { getValues, openEmulatedBoards } from '../../support/emulated-rig.ts';

const TARGET_COUNTS = 12_001_000;

async function openSim(t, otherTypes = ['encoder-kcu105']) {
  const { rig, clock, roots } = await openEmulatedBoards(t, ['sim', ...otherTypes]);
  await roots[0].Encoder.Motion.set('Still');
  return { rig, clock, sim: roots[0], board: roots[1] };
}

for (const [counts, isDelayed] of [
  [1, false],
  [-1e6, true],
  [100e6, true],
  [100e6 + 1, false],
]) {
  t.test(`a step of ${counts} counts ${isDelayed ? 'waits for its travel time' : 'is immediate'}`, async (t) => {
    const { clock, sim } = await openSim(t, []);
    const startNs = clock.nowNs();
    await sim.Encoder.Step.set(counts);
    t.equal(clock.nowNs() > startNs, isDelayed);
  });
}

t.test('Move stops at Target, Still holds the position, and Scan moves the axis', async (t) => {
  const { clock, sim } = await openSim(t, []);
  async function readPositionAfter(settings): Promise<number> {
    await sim.Encoder.setAll(settings);
    await clock.sleep(500);
    return sim.Encoder.Place.get();
  }
  t.equal(await readPositionAfter({ Speed: 1e5, Target: TARGET_COUNTS, Motion: 'Move' }), TARGET_COUNTS);
  t.equal(await readPositionAfter({ Motion: 'Still', Target: 0 }), TARGET_COUNTS);
  t.not(await readPositionAfter({ Speed: 15, Motion: 'Scan' }), TARGET_COUNTS);
});

t.test('each pin is forced and released independently', async (t) => {
  const { sim } = await openSim(t, []);
  await sim.Encoder.setAll({ LimitP: true, LimitQ: true });
  await sim.Encoder.LimitP.set(false);
  t.strictSame(await getValues(sim.Encoder, ['LimitP', 'LimitQ', 'Alarm']), [false, true, false]);
});

t.test('FirmwareHomesOnIndex configures the counter model', async (t) => {
  const { rig, sim } = await openSim(t);
  for (const isEnabled of [true, false]) {
    await sim.Encoder.FirmwareHomesOnIndex.set(isEnabled);
    t.equal(rig.encoder.counter.homesOnIndex, isEnabled);
  }
});

t.test('a fiber switch takes the timing link down and up', async (t) => {
  const { sim, board } = await openSim(t);
  for (const isConnected of [false, true]) {
    await sim.Fibre.EncoderTiming.set(isConnected);
    t.equal(await board.App.TimingRx.TimingFrameRx.RxLinkUp.get(), Number(isConnected));
  }
});

t.test('a fault switch injects and removes its fault', async (t) => {
  const { sim, board } = await openSim(t);
  await sim.Fault.WrongResetValue.set(true);
  t.equal(await board.Core.Pgp4AxiL.Ctrl.NUM_VC_G.get(), 2);
  await sim.Fault.WrongResetValue.set(false);
  t.equal(await board.Core.Pgp4AxiL.Ctrl.NUM_VC_G.get(), 4);
});

t.test('the switch of a fault whose board is missing fails its read-back', async (t) => {
  const { sim } = await openSim(t, []);
  await t.rejects(sim.Fault.Overheating.set(true), /read.*back/i);
});

t.test('the PLC exists only with both an XPM and TDet', async (t) => {
  t.equal((await openSim(t, ['xpm'])).rig.plc, undefined);
  const { rig, sim } = await openSim(t, ['xpm', 'kcu1500-tdet']);
  await sim.Plc.Running.set(false);
  t.equal(rig.plc.running, false);
});
