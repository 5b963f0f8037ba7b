import t from 'tap';
import { Pgp4Model } from '../../../../devices/blocks/pgp4/pgp4.model.ts';
import { definePgp4 } from '../../../../devices/blocks/pgp4/pgp4.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { Wire } from '../../../../tree/emulation/wire.ts';
import { createRegisters } from '../../../support/block-models.ts';

const READY_FLAGS = ['RxStatus.LinkReady', 'RxStatus.RemRxLinkReady', 'TxStatus.LinkReady'];

function createLink(hasSignal = true, on: 'board' | 'card' = 'card') {
  const fixture = createRegisters(definePgp4({ on, counterBits: 16, fec: on === 'card' }));
  const clock = new VirtualClock('manual');
  const signal = new Wire(hasSignal);
  const frames = { sent: 0, received: 0 };
  const model = new Pgp4Model(fixture.block, clock, signal, {
    sent: () => frames.sent,
    received: () => frames.received,
  });
  return { ...fixture, clock, signal, frames, model };
}

for (const [hasSignal, settings, expectedFlags, isSending] of [
  [true, {}, [1, 1, 1], true],
  [false, {}, [0, 0, 1], true],
  [true, { 'Ctrl.TxDisable': 1 }, [1, 0, 0], false],
  [true, { 'Ctrl.ResetTx': 1 }, [1, 0, 0], false],
  [true, { 'Ctrl.ResetRx': 1 }, [0, 0, 1], false],
  [false, { 'Ctrl.Loopback': 2 }, [1, 1, 1], false],
  [false, { 'Ctrl.Loopback': 4 }, [0, 0, 1], true],
]) {
  t.test(`link state with signal ${hasSignal} and ${JSON.stringify(settings)}`, async (t) => {
    const { model, readField, writeFields } = createLink(hasSignal);
    writeFields(settings);
    t.strictSame(READY_FLAGS.map(readField), expectedFlags);
    t.equal(model.sending.on, isSending);
  });
}

t.test('only changes of the link state are counted', async (t) => {
  const { signal, readField, writeFields } = createLink();
  for (const isOn of [false, true, false]) signal.on = isOn;
  writeFields({ 'Ctrl.Loopback': 0 });
  t.strictSame(['RxStatus.LinkDownCnt', 'RxStatus.LinkReadyCnt'].map(readField), [2, 1]);
});

t.test('CountReset restarts the frame counters and the uptime', async (t) => {
  const { clock, frames, readField, writeFields } = createLink();
  Object.assign(frames, { sent: 10, received: 20 });
  await clock.advance(5000);
  writeFields({ 'Ctrl.CountReset': 1 });
  Object.assign(frames, { sent: 11, received: 22 });
  await clock.advance(3000);
  t.strictSame(['TxStatus.FrameCnt', 'RxStatus.FrameCnt', 'Ctrl.UpTimeCnt'].map(readField), [1, 2, 3]);
});

t.test('WRITE_EN_G is set on a card only', async (t) => {
  t.strictSame(
    ['card', 'board'].map((on) => createLink(true, on).readField('Ctrl.WRITE_EN_G')),
    [1, 0],
  );
});
