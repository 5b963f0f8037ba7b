import t from 'tap';
import { ENCODER_EVENT_CHANNEL } from '../../../../devices/timing/event-header.ts';
import { getValues, openEmulatedBoards } from '../../../support/emulated-rig.ts';

for (const [type, lanes] of Object.entries({ 'kcu1500-pgp4': 'Lane', 'kcu1500-lcls2-pgp4': 'DevPcie.Hsio.PgpMon' })) {
  t.test(`only lane 0 of a ${type} has a link`, async (t) => {
    const { roots } = await openEmulatedBoards(t, [type]);
    t.strictSame(
      await getValues(
        roots[0],
        [0, 1].map((lane) => `${lanes}[${lane}].RxStatus.LinkReady`),
      ),
      [true, false],
    );
  });
}

t.test('only lane 0 of cage 0 receives optical power, and only with the fiber connected', async (t) => {
  const { rig, roots } = await openEmulatedBoards(t, ['kcu1500-pgp4']);
  const paths = ['Qsfp[0].RxPower[0]', 'Qsfp[0].RxPower[1]', 'Qsfp[1].RxPower[0]'];
  t.strictSame((await getValues(roots[0].AxiPcieCore, paths)).map(Math.round), [-3, -40, -40]);
  rig.fibers.pgp.on = false;
  t.equal(Math.round(await roots[0].AxiPcieCore.node(paths[0]).get()), -40);
});

t.test('a stalled reader fills the DMA buffer of lane 0 only', async (t) => {
  const { rig, roots, links } = await openEmulatedBoards(t, ['kcu1500-pgp4']);
  const readBuffer = (lane: number) =>
    getValues(roots[0].node(`AxiStreamDmaV2Fifo[${lane}]`), ['FreeListPause', 'FreeListBufferCnt', 'QueueBufferCnt']);
  await links[0].openStream(ENCODER_EVENT_CHANNEL);
  t.strictSame(await readBuffer(0), [0, 1024, 0]);
  rig.encoderEvents.allocateFrames(2, undefined, 1024);
  t.strictSame(
    [await readBuffer(0), await readBuffer(1)],
    [
      [1, 0, 1024],
      [0, 1024, 0],
    ],
  );
});
