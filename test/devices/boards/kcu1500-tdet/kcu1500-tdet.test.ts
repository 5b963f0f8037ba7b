import t from 'tap';
import { TDET_CARD, kcu1500Tdet } from '../../../../devices/boards/kcu1500-tdet/kcu1500-tdet.ts';
import { createTimingPayload } from '../../../../devices/boards/kcu1500-tdet/xtc2-blocks.ts';
import { TIMING_RECORD_BYTES } from '../../../../devices/timing/event-header.ts';
import { getValues, openEmulatedBoards } from '../../../support/emulated-rig.ts';
import { evaluateCheck } from '../../../support/health-checks.ts';

const LAYOUT = { lane: 1, length: 0, id: { name: 'timing' } };

t.test('checkPlan limits pauseThreshold plus the triggers in flight to 31', async (t) => {
  const checkPlan = (l0Delay: number) =>
    kcu1500Tdet.detector.checkPlan({
      name: 'Tdet',
      pauseThreshold: 16,
      groupPlan: { rate: { name: '929kHz', spacing: 1 }, l0Delay },
    });
  t.doesNotThrow(() => checkPlan(85));
  t.throws(() => checkPlan(84), /16 triggers still arrive after Tdet pauses/);
});

for (const [isUp, id, severity] of [
  [1, 0xff00_0001, 'ok'],
  [1, 0xffff_ffff, 'error'],
  [0, 0xffff_ffff, 'ok'],
]) {
  t.test(`XpmPort is ${severity} with RxLinkUp ${isUp} and RxId 0x${id.toString(16)}`, async (t) => {
    const timing = kcu1500Tdet.map.nodes.PcieControl.nodes.DevKcu1500.nodes.TDetTiming;
    const inputs = { 'TimingFrameRx.RxLinkUp': isUp, 'TriggerEventManager.XpmMessageAligner.RxId': id };
    t.equal(evaluateCheck(timing, 'XpmPort', inputs).severity, severity);
  });
}

for (const [megahertz, expected] of [
  [179.9, '185.7'],
  [180.1, '180.1'],
  [189.9, '189.9'],
  [190.1, '185.7'],
]) {
  t.test(`bring-up leaves a reference clock of ${megahertz} MHz at ${expected} MHz`, async (t) => {
    const { rig, roots } = await openEmulatedBoards(t, ['kcu1500-tdet']);
    rig.tdet.oscillator.loadFrequency(megahertz);
    await roots[0].BringUp.exec();
    t.equal(rig.tdet.oscillator.megahertz.toFixed(1), expected);
  });
}

for (const [faults, expectedResets] of [
  [[], 0],
  [['tdet-timing-down'], 1],
  [['wrong-reference-clock'], 1],
]) {
  t.test(`bring-up resets the shared receiver ${expectedResets} times with faults [${faults.join()}]`, async (t) => {
    const { rig, roots } = await openEmulatedBoards(t, ['kcu1500-tdet'], { faults });
    let resetCount = 0;
    rig.tdet.board.getBlock(`${TDET_CARD}.TDetTiming.TimingFrameRx`).onFire('C_RxReset', () => resetCount++);
    await roots[0].BringUp.exec();
    t.equal(resetCount, expectedResets);
  });
}

for (const [endpoint, bufferName] of ['TriggerEventBuffer[1]', 'TriggerEventBuffer[5]'].entries()) {
  t.test(`lane 1 of PCIe endpoint ${endpoint} uses ${bufferName}`, async (t) => {
    const { rig, roots } = await openEmulatedBoards(t, ['kcu1500-tdet']);
    rig.tdet.board.getBlock(TDET_CARD).put('AxiPcieCore.AxiVersion.DRIVER_TYPE_ID_G', endpoint);
    t.equal((await kcu1500Tdet.detector.load(roots[0], LAYOUT)).buffer.name, bufferName);
  });
}

t.test('the detector enables its lane at configure, and clears it at disconnect', async (t) => {
  const { roots } = await openEmulatedBoards(t, ['kcu1500-tdet']);
  const detector = await kcu1500Tdet.detector.load(roots[0], LAYOUT);
  const readLane = () => getValues(roots[0].node(`${TDET_CARD}.TDetSemi`), ['Enable_1', 'Clear_1']);
  await detector.configure({ ...LAYOUT, group: 0, pauseThreshold: 16, delayTicks: 0 });
  t.strictSame(await readLane(), [1, 0]);
  await detector.disconnect();
  t.strictSame(await readLane(), [0, 1]);
});

for (const length of [0, 1]) {
  t.test(`at length ${length} the detector records ${1 - length} timing blocks`, async (t) => {
    const { roots } = await openEmulatedBoards(t, ['kcu1500-tdet']);
    const detector = await kcu1500Tdet.detector.load(roots[0], { ...LAYOUT, length });
    t.equal(detector.createDecoder().hasTimingRecords, length === 0);
    t.equal((await detector.describeStream()).payload.blocks.length, 1 - length);
  });
}

t.test('the timing payload has one record for each row', async (t) => {
  const [{ offsets }] = createTimingPayload(LAYOUT.id).columns({ timingRecords: new Uint8Array(), count: 3 });
  t.strictSame([...offsets], [0, TIMING_RECORD_BYTES, 2 * TIMING_RECORD_BYTES]);
});
