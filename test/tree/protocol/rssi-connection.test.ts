import t from 'tap';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { type Handshake, RssiConnection } from '../../../tree/protocol/rssi-connection.ts';
import { Flag, LOCAL_PARAMETERS, type Segment, decodeSegment } from '../../../tree/protocol/rssi.ts';

const STALL_RETRANSMISSIONS = 10;
const PARAMETERS = { ...LOCAL_PARAMETERS, window: 2, maxRetransmissions: 12 };

/** The first segment sent has sequence number 255, and the first received has 1. */
function createConnection(overrides: Partial<Handshake> = {}) {
  const clock = new VirtualClock('manual');
  const sent: Segment[] = [];
  const delivered: number[] = [];
  const lossReasons: string[] = [];
  const connection = new RssiConnection(
    clock,
    { role: 'client', parameters: PARAMETERS, localSequence: 254, remoteSequence: 0, remoteAck: 254, ...overrides },
    {
      transmitDatagram: (datagram) => sent.push(decodeSegment(Buffer.from(datagram))),
      deliverPayload: (payload) => delivered.push(payload[0]),
      onAcknowledged: () => {},
      onLost: (reason) => lossReasons.push(reason),
    },
  );
  return {
    clock,
    connection,
    sent,
    delivered,
    lossReasons,
    sendData: (count: number) => {
      for (let index = 0; index < count; index++) connection.send(Uint8Array.of(index));
    },
    receiveData: (sequence: number) =>
      connection.receive({ flags: Flag.ack, sequence, ack: 254, payload: Uint8Array.of(sequence) }),
    receiveAck: (ack: number, flags = 0) => connection.receive({ flags: Flag.ack | flags, sequence: 1, ack }),
    getSequences: () => sent.map(({ sequence }) => sequence),
  };
}

t.test('an acknowledgment advances the window across the sequence wraparound', async (t) => {
  const { connection, sendData, receiveAck, getSequences } = createConnection();
  sendData(4);
  t.strictSame(getSequences(), [255, 0]);
  receiveAck(255);
  t.strictSame(getSequences(), [255, 0, 1]);
  t.equal(connection.backlog, 3);
});

t.test('an acknowledgment of an unsent segment is ignored', async (t) => {
  const { connection, sendData, receiveAck } = createConnection();
  sendData(3);
  receiveAck(1);
  t.equal(connection.backlog, 3);
});

t.test('a stale acknowledgment number is confirmed by an extra null segment', async (t) => {
  const { connection, sent, sendData, receiveAck } = createConnection({ remoteAck: 255 });
  sendData(1);
  t.hasStrict(sent[1], { flags: Flag.ack | Flag.null, sequence: 0 });
  receiveAck(255);
  t.equal(connection.backlog, 2);
  receiveAck(0);
  t.equal(connection.backlog, 0);
});

t.test('the entire window is retransmitted after retransmitMs', async (t) => {
  const { clock, sendData, getSequences } = createConnection();
  sendData(3);
  await clock.advance(PARAMETERS.retransmitMs - 1);
  t.strictSame(getSequences(), [255, 0]);
  await clock.advance(1);
  t.strictSame(getSequences(), [255, 0, 255, 0]);
});

t.test('nothing is retransmitted to a busy peer', async (t) => {
  const { clock, sendData, receiveAck, getSequences } = createConnection();
  sendData(1);
  receiveAck(254, Flag.busy);
  await clock.advance(20 * PARAMETERS.retransmitMs);
  t.strictSame(getSequences(), [255]);
});

t.test('the connection stalls, and aborts after maxRetransmissions', async (t) => {
  const { clock, connection, sent, sendData, lossReasons } = createConnection();
  sendData(1);
  t.equal(connection.isStalled, false);
  await clock.advance(PARAMETERS.maxRetransmissions * PARAMETERS.retransmitMs);
  t.equal(connection.isStalled, true);
  t.strictSame(lossReasons, []);
  await clock.advance(PARAMETERS.retransmitMs);
  t.strictSame(lossReasons, ['the peer stopped acknowledging segments']);
  t.equal(sent.at(-1).flags, Flag.reset);
});

t.test('a client reorders segments and discards duplicates', async (t) => {
  const { receiveData, delivered } = createConnection();
  [2, 1, 1, 3].forEach(receiveData);
  t.strictSame(delivered, [1, 2, 3]);
});

t.test('a server drops a segment after a gap', async (t) => {
  const { receiveData, delivered } = createConnection({ role: 'server' });
  [2, 1].forEach(receiveData);
  t.strictSame(delivered, [1]);
});

t.test('an acknowledgment is sent after maxCumulativeAcks segments, or after ackMs', async (t) => {
  const { clock, receiveData, sent } = createConnection();
  [1, 2, 3].forEach(receiveData);
  t.strictSame(
    sent.map(({ ack }) => ack),
    [2],
  );
  await clock.advance(PARAMETERS.ackMs);
  t.strictSame(
    sent.map(({ ack }) => ack),
    [2, 3],
  );
});

t.test('a busy connection buffers segments without acknowledging them', async (t) => {
  const { connection, receiveData, delivered, sent } = createConnection();
  connection.setBusy(true);
  receiveData(1);
  t.strictSame(delivered, []);
  t.hasStrict(sent.at(-1), { flags: Flag.ack | Flag.busy, ack: 0 });
  connection.setBusy(false);
  t.strictSame(delivered, [1]);
  t.hasStrict(sent.at(-1), { flags: Flag.ack, ack: 1 });
});

t.test('an idle client sends a null segment', async (t) => {
  const { clock, sent } = createConnection();
  await clock.advance(PARAMETERS.nullMs / 6);
  t.strictSame(
    sent.map(({ flags }) => flags),
    [Flag.ack | Flag.null],
  );
});

t.test('an idle server sends nothing, and aborts after nullMs', async (t) => {
  const { clock, sent, lossReasons } = createConnection({ role: 'server' });
  await clock.advance(PARAMETERS.nullMs);
  t.strictSame(sent, []);
  await clock.advance(PARAMETERS.nullMs / 6);
  t.strictSame(lossReasons, ['the keep-alive timeout expired']);
});

t.test('a RST closes the connection once, and stops transmission', async (t) => {
  const { clock, sent, sendData, receiveAck, lossReasons } = createConnection();
  receiveAck(254, Flag.reset);
  sendData(1);
  await clock.advance(2 * PARAMETERS.nullMs);
  t.strictSame(lossReasons, ['the peer closed the connection']);
  t.strictSame(
    sent.map(({ flags }) => flags),
    [Flag.reset],
  );
});

t.test('an idle period does not count as a retransmission', async (t) => {
  const { clock, connection, sendData, receiveAck, getSequences } = createConnection();
  sendData(1);
  receiveAck(255);
  await clock.advance(15 * PARAMETERS.retransmitMs);
  t.strictSame([getSequences(), connection.isStalled], [[255], false]);
});

t.test('a second segment does not restart the retransmission timeout of the first', async (t) => {
  const { clock, sendData, getSequences } = createConnection();
  await clock.advance(100);
  sendData(1);
  await clock.advance(PARAMETERS.retransmitMs - 1);
  sendData(1);
  t.strictSame(getSequences(), [255, 0]);
  await clock.advance(1);
  t.strictSame(getSequences(), [255, 0, 255, 0]);
});

t.test('an acknowledgment restarts the retransmission timeout, and a duplicate does not', async (t) => {
  const { clock, sendData, receiveAck, getSequences } = createConnection();
  sendData(2);
  for (let index = 0; index < 2; index++) {
    await clock.advance(1);
    receiveAck(255);
  }
  await clock.advance(PARAMETERS.retransmitMs - 2);
  t.strictSame(getSequences(), [255, 0]);
  await clock.advance(1);
  t.strictSame(getSequences(), [255, 0, 0]);
});

t.test('a segment out of order, or received while busy, is acknowledged immediately', async (t) => {
  const { connection, sent, receiveData } = createConnection();
  receiveData(2);
  t.equal(sent.length, 1);
  connection.setBusy(true);
  connection.setBusy(true);
  receiveData(1);
  t.strictSame(
    sent.map(({ flags }) => flags),
    [Flag.ack, Flag.ack | Flag.busy, Flag.ack | Flag.busy],
  );
});

t.test('a segment is buffered up to one window after the next expected one', async (t) => {
  const { delivered, receiveData } = createConnection();
  for (const sequence of [4, 3, 2, 1]) receiveData(sequence);
  t.strictSame(delivered, [1, 2, 3]);
});

t.test('a null segment consumes a sequence number, and its payload is not delivered', async (t) => {
  const { connection, delivered, receiveData } = createConnection();
  connection.receive({ flags: Flag.null, sequence: 1, ack: 0, payload: Uint8Array.of(1) });
  receiveData(2);
  t.strictSame(delivered, [2]);
});

t.test('an acknowledgment that is sent with data cancels the delayed one', async (t) => {
  const { clock, sent, sendData, receiveData } = createConnection();
  receiveData(1);
  sendData(1);
  await clock.advance(PARAMETERS.ackMs);
  t.strictSame(
    sent.map(({ ack }) => ack),
    [1],
  );
});

t.test('the ack field is ignored without the ACK flag', async (t) => {
  const { connection, sendData } = createConnection();
  sendData(1);
  connection.receive({ flags: 0, sequence: 1, ack: 255 });
  t.equal(connection.backlog, 1);
});

t.test('only a client acknowledges a repeated SYN', async (t) => {
  for (const [role, expectedCount] of [
    ['client', 1],
    ['server', 0],
  ] as const) {
    const { connection, sent } = createConnection({ role });
    connection.receive({ flags: Flag.syn | Flag.ack, sequence: 0, ack: 254 });
    t.equal(sent.length, expectedCount);
  }
});

t.test('a server drops a segment whose ack is more than one window ahead', async (t) => {
  const { connection, delivered } = createConnection({ role: 'server' });
  for (const ack of [1, 0]) connection.receive({ flags: Flag.ack, sequence: 1, ack, payload: Uint8Array.of(ack) });
  t.strictSame(delivered, [0]);
});

t.test('a busy peer is probed with the oldest segment after an idle tick', async (t) => {
  const { clock, sendData, receiveAck, getSequences } = createConnection();
  sendData(2);
  receiveAck(254, Flag.busy);
  await clock.advance(PARAMETERS.nullMs / 3);
  t.strictSame(getSequences(), [255, 0, 255]);
});

t.test('a closed connection queues, delivers and reports nothing', async (t) => {
  const { connection, sent, delivered, lossReasons, sendData, receiveData } = createConnection();
  connection.close();
  sendData(1);
  receiveData(1);
  connection.acknowledge();
  connection.abort('late');
  t.strictSame([connection.backlog, delivered, lossReasons, sent.map(({ flags }) => flags)], [0, [], [], [Flag.reset]]);
});

t.test('the connection stalls at exactly STALL_RETRANSMISSIONS', async (t) => {
  const { clock, connection, sendData } = createConnection();
  sendData(1);
  await clock.advance(STALL_RETRANSMISSIONS * PARAMETERS.retransmitMs - 1);
  t.equal(connection.isStalled, false);
  await clock.advance(1);
  t.equal(connection.isStalled, true);
});

t.test('a data segment has no NUL flag, and a null segment has one', async (t) => {
  const { connection, sent, sendData } = createConnection();
  sendData(1);
  connection.send(undefined);
  t.strictSame(
    sent.map(({ flags }) => flags),
    [Flag.ack, Flag.ack | Flag.null],
  );
});

t.test('the retransmission timeout of a segment starts when it is sent after an idle period', async (t) => {
  const { clock, sendData, receiveAck, getSequences } = createConnection();
  sendData(1);
  receiveAck(255);
  await clock.advance(PARAMETERS.retransmitMs / 2);
  sendData(1);
  await clock.advance(PARAMETERS.retransmitMs - 1);
  t.strictSame(getSequences(), [255, 0]);
  await clock.advance(1);
  t.strictSame(getSequences(), [255, 0, 0]);
});
