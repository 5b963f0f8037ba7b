import t from 'tap';
import { TimingReceiverModel } from '../../../../devices/blocks/timing-receiver/timing-receiver.model.ts';
import { defineTimingReceiver } from '../../../../devices/blocks/timing-receiver/timing-receiver.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { createRegisters } from '../../../support/block-models.ts';

const NO_FRAME_VERSION = 0xffff_ffff;

function createReceiver(source: 'fiber' | 'internal' | undefined) {
  const fixture = createRegisters(defineTimingReceiver('selectable'));
  const clock = new VirtualClock('manual');
  return { ...fixture, clock, model: new TimingReceiverModel(fixture.block, clock, () => source) };
}

const LINK_UP = { RxLinkUp: 1, RxDown: 0, FrameVersion: 1, FidCount: 928, RxClkCount: 11_607 };
const LINK_DOWN = { RxLinkUp: 0, RxDown: 1, FrameVersion: NO_FRAME_VERSION, FidCount: 0, RxClkCount: 0 };
const LCLS_1_PROTOCOL = { ...LINK_UP, FrameVersion: NO_FRAME_VERSION, FidCount: 0 };

for (const [source, settings, expected] of [
  ['fiber', {}, LINK_UP],
  [undefined, {}, LINK_DOWN],
  ['fiber', { RxPllReset: 1 }, LINK_DOWN],
  ['fiber', { C_RxReset: 1 }, LINK_DOWN],
  ['fiber', { RxPolarity: 1 }, LINK_DOWN],
  ['fiber', { ClkSel: 0 }, LINK_DOWN],
  ['internal', { RxPllReset: 1 }, LINK_UP],
  ['internal', { ClkSel: 0 }, LCLS_1_PROTOCOL],
  ['fiber', { ModeSelEn: 1, ModeSel: 0 }, LCLS_1_PROTOCOL],
]) {
  t.test(`status after 1 ms with source ${source} and ${JSON.stringify(settings)}`, async (t) => {
    const { clock, readField, writeFields } = createReceiver(source);
    writeFields(settings);
    await clock.advance(1);
    t.strictSame(Object.fromEntries(Object.keys(expected).map((name) => [name, readField(name)])), expected);
  });
}

t.test('a reset is counted and reported once, and RxDown stays set', async (t) => {
  const { model, readField, writeFields } = createReceiver('fiber');
  let resetCount = 0;
  model.onReset.push(() => resetCount++);
  writeFields({ RxPllReset: 1 });
  writeFields({ RxPllReset: 0 });
  t.strictSame([resetCount, ...['RxRstCount', 'RxLinkUp', 'RxDown'].map(readField)], [1, 1, 1, 1]);
});
