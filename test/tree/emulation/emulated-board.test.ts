import t from 'tap';
import { BufferPool, DmaDestination } from '../../../tree/emulation/dma-destination.ts';
import { EmulatedBoard } from '../../../tree/emulation/emulated-board.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { device } from '../../../tree/model/devices.ts';

const createBoard = () =>
  new EmulatedBoard({ type: 'test', rootName: 'Root', reach: 'card', map: device('', {}) }, new VirtualClock());

t.test('a board without destinations has no streams', async (t) => {
  t.equal(typeof createBoard().createLink().openStream, 'undefined');
});

t.test('openStream matches both the lane and the channel', async (t) => {
  const board = createBoard();
  const destination = new DmaDestination(new BufferPool(), () => {});
  board.destinations.push({ lane: 2, channel: 1, destination });
  const link = board.createLink();
  await t.rejects(link.openStream(1), /no stream on lane 0, VC 1/);
  await t.rejects(link.openStream(0, 2), /no stream on lane 2, VC 0/);
  await link.openStream(1, 2);
  t.equal(destination.isOpen, true);
});

t.test('close callbacks run once', async (t) => {
  const board = createBoard();
  let closeCount = 0;
  board.closeCallbacks.push(() => closeCount++);
  await Promise.all([board.createLink().close(), board.createLink().close()]);
  t.equal(closeCount, 1);
});
