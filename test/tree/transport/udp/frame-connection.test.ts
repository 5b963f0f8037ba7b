import t from 'tap';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { Flag, LOCAL_PARAMETERS } from '../../../../tree/protocol/rssi.ts';
import { FrameConnection } from '../../../../tree/transport/udp/frame-connection.ts';

const HIGH_WATER_SEGMENTS = 512;

function createConnection() {
  const clock = new VirtualClock('manual');
  const handshake = { role: 'client', parameters: LOCAL_PARAMETERS, localSequence: 0, remoteSequence: 0, remoteAck: 0 };
  const connection = new FrameConnection(clock, handshake, 1, { transmitDatagram() {}, onFrame() {}, onLost() {} });
  let ackCount = 0;
  const acknowledgeSegments = (count: number) => {
    for (let index = 0; index < count; index++)
      connection.rssi.receive({ flags: Flag.ack, sequence: 1, ack: ++ackCount & 0xff });
    return clock.advance(0);
  };
  return { connection, acknowledgeSegments, sendFrame: () => connection.send(Uint8Array.of(1), 0, 2) };
}

t.test('backpressure starts at 512 unacknowledged segments, and ends below 256', async (t) => {
  const { acknowledgeSegments, sendFrame } = createConnection();
  const results = Array.from({ length: HIGH_WATER_SEGMENTS }, sendFrame);
  t.equal(results.findIndex(Boolean), HIGH_WATER_SEGMENTS - 1);
  let hasCapacity = false;
  void results.at(-1).then(() => (hasCapacity = true));
  await acknowledgeSegments(HIGH_WATER_SEGMENTS / 2);
  t.equal(hasCapacity, false);
  await acknowledgeSegments(1);
  t.equal(hasCapacity, true);
});

t.test('flush resolves when all segments are acknowledged', async (t) => {
  const { connection, acknowledgeSegments, sendFrame } = createConnection();
  await connection.flush();
  await sendFrame();
  await sendFrame();
  let isFlushed = false;
  void connection.flush().then(() => (isFlushed = true));
  await acknowledgeSegments(1);
  t.equal(isFlushed, false);
  await acknowledgeSegments(1);
  t.equal(isFlushed, true);
});
