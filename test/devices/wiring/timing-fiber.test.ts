import t from 'tap';
import { messageAligner } from '../../../devices/blocks/message-aligner/message-aligner.ts';
import {
  NO_ADDRESS,
  connectTimingFiber,
  getLinkAddress,
  attachAlignerModel,
} from '../../../devices/wiring/timing-fiber.ts';
import { Wire } from '../../../tree/emulation/wire.ts';
import { createRegisters } from '../../support/block-models.ts';

t.test('a signal requires a connected fiber and a transmitting XPM', async (t) => {
  const fiber = new Wire(true);
  const sending = new Wire(true);
  const signals: boolean[] = [];
  const hasSignal = connectTimingFiber({ xpm: { app: { endpoints: [{ sending }] } } }, 0, fiber, () =>
    signals.push(hasSignal()),
  );
  for (const wire of [fiber, sending]) for (const isOn of [false, true]) wire.on = isOn;
  t.strictSame(signals, [false, true, false, true]);
});

t.test('in a rig with no XPM, a board receives a signal from XPM 1', async (t) => {
  t.equal(connectTimingFiber({}, 0, new Wire(true), () => {})(), true);
  t.equal(getLinkAddress({}, 2), 0xff01_0002);
});

t.test('an address without the top four bits is not accepted', async (t) => {
  t.equal(getLinkAddress({ xpm: { address: 0x0ef0_0000 } }, 2), NO_ADDRESS);
});

const source = { core: { groups: [{ delay: 10 }, { delay: 20 }] } };
for (const [description, input, expected] of [
  ['with no input', undefined, [NO_ADDRESS, 0]],
  ['with no XPM model', { id: 5 }, [5, 100]],
  ['with an XPM', { id: 5, source }, [5, 21]],
  ['with XpmMini', { id: 5, source, delayGroup: 0 }, [5, 11]],
]) {
  t.test(`RxId and PartitionDelay ${description}`, async (t) => {
    const { block, readField } = createRegisters(messageAligner);
    attachAlignerModel(block, () => input);
    t.strictSame(['RxId', 'PartitionDelay[1]'].map(readField), expected);
  });
}
