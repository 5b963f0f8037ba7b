import t from 'tap';
import { FcomSender, OMITTED } from '../../../devices/feedback/fcom-sender.ts';
import { SLOTS } from '../../../devices/feedback/network/data-area.ts';
import { createId } from '../../../tree/protocol/fcom.ts';
import { openLoopback, receiveBlobs } from './fcom-loopback.ts';
import { createData, createPulse } from './network/test-area.ts';

const createSignals = (count, type = 'float') =>
  Array.from({ length: count }, (_, index) => ({ id: createId(8, 8 + index), type }));
const createArrayData = (length) => ({ ...createData(3), value: Array.from({ length }, () => 1) });

t.test('each group has its own datagram, and the quality is the status', async (t) => {
  const ids = [createId(8, 8), createId(9, 8)];
  const { area, sender, receiver } = await openLoopback(t, [{ id: ids[0] }, { id: ids[1], type: 'int32' }]);
  area.putData([0, 1], [createData(3), { ...createData(3), value: [-1, 2], quality: 7 }]);
  t.equal(sender.datagrams, 2);
  t.hasStrict(await receiveBlobs(receiver, 2), [
    { id: ids[0], type: 'float', status: 0, tsHi: 1, tsLo: 3, values: [3] },
    { id: ids[1], type: 'int32', status: 7, values: [-1, 2] },
  ]);
});

t.test('a group with only missing and omitted devices has no datagram', async (t) => {
  const { area, clock, sender } = await openLoopback(t, createSignals(2));
  area.announce(createPulse(3));
  area.putData(0, { ...createData(3), quality: OMITTED });
  await clock.advance(10);
  t.strictSame([area.counts.pulses, sender.datagrams], [1, 0]);
});

t.test('a value that the element type cannot represent has the invalid status', async (t) => {
  const { area, receiver } = await openLoopback(t, createSignals(1, 'int8'));
  area.putData(0, { ...createData(3), value: [1, 128] });
  t.equal((await receiveBlobs(receiver, 1))[0].status, 0xffff);
});

for (const [secondLength, datagramCount] of [
  [175, 1],
  [176, 2],
]) {
  t.test(`blobs of 175 and ${secondLength} floats use ${datagramCount} datagrams`, async (t) => {
    const { area, receiver } = await openLoopback(t, createSignals(2));
    area.putData([0, 1], [createArrayData(175), createArrayData(secondLength)]);
    await receiveBlobs(receiver, 2);
    t.equal(receiver.counts.datagrams, datagramCount);
  });
}

t.test('a blob that exceeds a datagram is counted as a failure, and the next one is sent', async (t) => {
  const { area, sender, receiver } = await openLoopback(t, createSignals(2, 'double'));
  area.putData([0, 1], [createArrayData(180), createArrayData(179)]);
  t.equal((await receiveBlobs(receiver, 1))[0].values.length, 179);
  t.strictSame([sender.failures, sender.datagrams], [1, 1]);
});

t.test('a duplicate id and port 0 are rejected', async (t) => {
  const [signal] = createSignals(1);
  const { sender } = await openLoopback(t, [signal]);
  t.throws(() => sender.add({ ...signal, index: 1 }), /Two devices have the FCOM id 0x10080008/);
  await t.rejects(FcomSender.open({ to: '127.0.0.1:0' }), /port must not be 0/);
});

t.test('an invalid interface address is an unavailable error', async (t) => {
  await t.rejects(FcomSender.open({ to: '127.0.0.1:1', interface: 'none' }), { kind: 'unavailable' });
});

t.test('a value in the first row of the data area is sent', async (t) => {
  const { area, sender } = await openLoopback(t, createSignals(1));
  area.putData(0, createData(0));
  t.equal(sender.datagrams, 1);
});

t.test("an element left over from a longer value does not affect a blob's status", async (t) => {
  const { area, receiver } = await openLoopback(t, createSignals(1, 'int8'));
  area.putData(0, { ...createData(3), value: [1, 128] });
  area.putData(0, { ...createData(3 + SLOTS), value: [1] });
  t.hasStrict((await receiveBlobs(receiver, 2))[1], { status: 0, values: [1] });
});

t.test('with a loopback address, the sender and the receiver bind only the loopback interface', async (t) => {
  const { sender, receiver } = await openLoopback(t, createSignals(1));
  t.strictSame(
    [sender, receiver].map(({ socket }) => socket.address().address),
    ['127.0.0.1', '127.0.0.1'],
  );
});
