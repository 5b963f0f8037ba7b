import t from 'tap';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { LinkStatus } from '../../../../tree/transport/link.ts';
import { LaneBus } from '../../../../tree/transport/pcie/lane-bus.ts';
import { trackRejection } from '../track-rejection.ts';

const TIMEOUT_MS = 100;

function createBus(isOutOfBuffers: boolean, bufferBytes?: number) {
  const clock = new VirtualClock('manual');
  const events: string[] = [];
  const card = { clock, checkPresence: () => events.push('check'), isOutOfReceiveBuffers: async () => isOutOfBuffers };
  const pool = { beginReplyWait: () => events.push('begin'), endReplyWait: () => events.push('end') };
  const stream = { status: new LinkStatus(), bufferBytes, send() {}, receive() {} };
  return { clock, events, bus: new LaneBus(card, stream, pool, TIMEOUT_MS) };
}

t.test('maxWords limits a reply to one DMA buffer', async (t) => {
  t.strictSame(
    [undefined, 4096, 8192].map((bytes) => createBus(false, bytes).bus.maxWords),
    [1018, 1018, 1024],
  );
});

for (const [isOutOfBuffers, expectedReason] of [
  [false, /^No reply in 100 ms/],
  [true, /hold unread data/],
] as const) {
  t.test(`a timeout with isOutOfBuffers ${isOutOfBuffers} checks the card, and reports the cause`, async (t) => {
    const { clock, events, bus } = createBus(isOutOfBuffers);
    const read = trackRejection(bus.read(0, 1));
    await clock.advance(TIMEOUT_MS);
    t.match(read.error?.reason, expectedReason);
    t.strictSame(events, ['begin', 'check', 'end']);
  });
}

t.test('another error is not attributed to exhausted buffers', (t) =>
  t.rejects(createBus(true).bus.read(2, 1), { kind: 'input' }),
);
