import t from 'tap';
import { findDaq } from '../../../../devices/daq/devices.ts';
import { getBoard, listReceiverTargets, listRigTargets } from '../../../../devices/daq/ownership/run-resources.ts';
import { formatLaneResource } from '../../../../tree/model/resources.ts';
import { openRig } from '../runs.ts';

const { root, control } = await openRig(t);
await control.Configure.exec();
const { layout, hardware } = (await findDaq(root)).control;
const [encoder, timingDetector] = hardware.receivers;
const listPaths = async (targets) => (await targets).map(({ path }) => path);

t.test('a rig claims its receivers, and its XPM if it has one', async (t) => {
  t.strictSame(await listPaths(listRigTargets(root, layout)), ['Xpm', 'Encoder', 'Tdet']);
  t.strictSame(await listPaths(listRigTargets(root, { ...layout, xpm: undefined })), ['Encoder', 'Tdet']);
});

for (const { description, receiver = encoder, overrides, expected } of [
  { description: 'an encoder', expected: ['Encoder', 'Card', 'Xpm'] },
  { description: 'an encoder with no card', overrides: { pgpCard: undefined }, expected: ['Encoder', 'Xpm'] },
  { description: 'an encoder with no XPM', overrides: { xpm: undefined }, expected: ['Encoder', 'Card'] },
  { description: 'a timing detector', receiver: timingDetector, expected: ['Tdet', 'Xpm'] },
]) {
  t.test(`${description} claims resources of ${expected.join(', ')}`, async (t) => {
    t.strictSame(await listPaths(listReceiverTargets(root, { ...layout, ...overrides }, receiver)), expected);
  });
}

t.test("a board that is not emulated claims no lane of the rig's card", async (t) => {
  t.intercept(getBoard(root, 'Encoder'), 'emulated', { value: false });
  t.strictSame(await listPaths(listReceiverTargets(root, layout, encoder)), ['Encoder', 'Xpm']);
});

t.test('a board on a PCIe link claims the lane of that link', async (t) => {
  t.intercept(getBoard(root, 'Encoder'), 'cardLane', { value: { card: 'card0', lane: 3 } });
  t.strictSame((await listReceiverTargets(root, layout, encoder))[1], {
    path: 'Encoder',
    board: { keys: ['card0'], isHostWide: true },
    shared: [formatLaneResource(3)],
  });
});
