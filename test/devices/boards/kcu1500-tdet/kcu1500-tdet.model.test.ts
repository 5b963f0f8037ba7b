import t from 'tap';
import { FACTORY_MHZ } from '../../../../devices/blocks/i2c/si570.ts';
import { TDET_CARD } from '../../../../devices/boards/kcu1500-tdet/kcu1500-tdet.ts';
import { encodeMessageInfo } from '../../../../devices/timing/partition-word.ts';
import { Transition } from '../../../../devices/timing/transitions.ts';
import { ACCEPT_INFO, createAlignedPulse } from '../../../support/block-models.ts';
import { getValues, openEmulatedBoards } from '../../../support/emulated-rig.ts';

/** Enables the buffers in `indexes`, each in the group with the same index. */
async function openTdet(t, indexes: number[]) {
  const { rig, roots, links } = await openEmulatedBoards(t, ['kcu1500-tdet']);
  const card = roots[0].node(TDET_CARD);
  const buffers = card.find('TDetTiming.TriggerEventManager.TriggerEventBuffer[*]');
  for (const index of indexes) await buffers[index].setAll({ MasterEnable: true, Partition: index });
  async function openLane(lane: number): Promise<void> {
    await card.TDetSemi.setAll({ [`Length_${lane}`]: 1, [`Enable_${lane}`]: 1 });
    await links[0].openStream(0, lane);
  }
  return { model: rig.tdet, card, buffers, openLane };
}

t.test('a group is observed if its lane has a reader, or its buffer has no lane', async (t) => {
  const { model, openLane } = await openTdet(t, [0, 1, 5]);
  await openLane(1);
  await openLane(2);
  t.equal(model.getObservedGroups(), 0b10_0010);
});

t.test('a disabled buffer with a PauseThreshold of 0 pauses its group', async (t) => {
  const { model, buffers } = await openTdet(t, [0]);
  await buffers[3].setAll({ Partition: 3, PauseThreshold: 0 });
  t.strictSame([model.getPauseMask(), model.getBurstCapacity()], [0b1000, 0]);
});

t.test('the free buffers are divided among the active lanes', async (t) => {
  const { model, openLane } = await openTdet(t, [0, 1]);
  await openLane(0);
  t.equal(model.getBurstCapacity(), 512);
});

t.test('a buffer with no lane prevents bursts', async (t) => {
  t.equal((await openTdet(t, [0, 5])).model.getBurstCapacity(), 0);
});

t.test('accepts are counted by the buffer of their group only', async (t) => {
  const { model, card } = await openTdet(t, [0, 1]);
  model.countAccepts(1, 7);
  const paths = [0, 1].map((index) => `TDetTiming.TriggerEventManager.TriggerEventBuffer[${index}].L0Count`);
  t.strictSame(await getValues(card, paths), [0, 7]);
});

t.test('ClearReadout reaches a disabled buffer', async (t) => {
  const { model } = await openTdet(t, []);
  model.buffers[6].hasOverflowed = true;
  model.receiveAlignedPulse(createAlignedPulse({ 0: encodeMessageInfo(Transition.ClearReadout, 0) }));
  t.equal(model.buffers[6].hasOverflowed, false);
});

t.test('a lane whose reader has stalled reports no free blocks, and resumes at the next bucket', async (t) => {
  const { model, card, openLane } = await openTdet(t, [0]);
  await openLane(0);
  const readBlocks = () => getValues(card.node('MigToPcieDma.Channel[0]'), ['BlocksFree', 'BlocksQueued']);
  t.strictSame(await readBlocks(), [511, 0]);
  for (let index = 0; index < 1025; index++) model.receiveAlignedPulse(createAlignedPulse({ 0: ACCEPT_INFO }));
  t.strictSame(await readBlocks(), [0, 511]);
  model.lanes[0].destination.close();
  t.equal(model.hasPendingWork(), true);
  model.finishBucket(0);
  t.equal(model.hasPendingWork(), false);
});

t.test('only the lane with the timing fiber receives optical power', async (t) => {
  const { card } = await openTdet(t, []);
  const powers = await getValues(card.I2CBus, ['Qsfp[0].RxPower[0]', 'Qsfp[0].RxPower[1]', 'Qsfp[1].RxPower[0]']);
  t.strictSame(powers.map(Math.round), [-3, -40, -40]);
});

t.test('TDet is connected to the XPM only while its timing link is up', async (t) => {
  const { rig, clock } = await openEmulatedBoards(t, ['kcu1500-tdet', 'xpm']);
  const isConnected = () => rig.xpm.source.links.some(({ port }) => port === rig.tdet);
  t.equal(isConnected(), true);
  rig.tdet.oscillator.loadFrequency(FACTORY_MHZ);
  await clock.sleep(1);
  t.equal(isConnected(), false);
});

t.test("a KCU1500's oscillator powers up at its factory frequency", async (t) => {
  const { rig } = await openEmulatedBoards(t, ['kcu1500-tdet'], { faults: ['power-on'] });
  t.equal(rig.tdet.oscillator.megahertz.toFixed(2), FACTORY_MHZ.toFixed(2));
});
