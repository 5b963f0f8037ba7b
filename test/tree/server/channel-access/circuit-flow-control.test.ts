// Flow control and reply sizes, on an in-memory socket.
import { Duplex } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { Base } from '../../../../tree/protocol/channel-access/dbr.ts';
import { MessageReader, Op, Status, encodeMessage } from '../../../../tree/protocol/channel-access/messages.ts';
import { Circuit } from '../../../../tree/server/channel-access/circuit.ts';
import { createMockVariable } from '../../../support/epics.ts';

const MAX_SUBSCRIPTIONS = 200_000;
const SUBSCRIBE = { op: Op.eventAdd, type: Base.double, count: 1, p1: 1 };

/** Opens a channel to `variable`. Each element of `packets` has the messages of one write to the socket. */
async function openChannel(variable, highWaterMark = 1024) {
  const packets = [];
  const client = { isReading: true, resumeWrite: undefined };
  const socket = new Duplex({
    highWaterMark,
    read() {},
    writev(chunks, callback) {
      packets.push(new MessageReader().read(Buffer.concat(chunks.map(({ chunk }) => chunk))));
      if (client.isReading) callback();
      else client.resumeWrite = callback;
    },
  });
  Object.assign(socket, { setNoDelay: () => socket, setKeepAlive: () => socket });
  const circuit = new Circuit(socket, () => variable);
  const send = async (...requests) => {
    socket.push(Buffer.concat(requests.map(encodeMessage)));
    await setImmediate();
    return packets.splice(0).flat();
  };
  await send({ op: Op.createChannel });
  return { circuit, client, packets, send };
}

t.test('requests are not handled while replies are unread', async (t) => {
  const variable = createMockVariable(1);
  const getReads = t.capture(variable, 'read', variable.read);
  const { client, send } = await openChannel(variable, 1);
  const read = { ...SUBSCRIBE, op: Op.readNotify };
  client.isReading = false;
  await send(read, read);
  t.equal(getReads().length, 1);
  client.resumeWrite();
  await setImmediate();
  t.equal(getReads().length, 1);
});

t.test('simultaneous updates are sent in one packet', async (t) => {
  const variable = createMockVariable(1);
  const { packets, send } = await openChannel(variable);
  await send({ ...SUBSCRIBE, p2: 1 }, { ...SUBSCRIBE, p2: 2 });
  variable.update({ values: [2] });
  await setImmediate();
  t.hasStrict(packets, [[{ p2: 1 }, { p2: 2 }]]);
});

t.test('a failed conversion has a zero payload of the requested size', async (t) => {
  const { send } = await openChannel({ ...createMockVariable(1, { count: 3 }), read: () => ({ values: ['a', 1, 1] }) });
  t.hasStrict(await send({ ...SUBSCRIBE, op: Op.readNotify, count: 3 }), [
    { p1: Status.getFailed, payload: Buffer.alloc(24) },
  ]);
});

t.test('a canceled subscription frees its slot in the limit, and an unknown one does not', async (t) => {
  const { circuit, send } = await openChannel(createMockVariable(1));
  // Creating 199,999 subscriptions would take seconds.
  circuit.subscriptionCount = MAX_SUBSCRIPTIONS - 1;
  const subscribe = async (p2) => (await send({ ...SUBSCRIBE, p2 }))[0];
  const cancel = (p2) => send({ ...SUBSCRIBE, op: Op.eventCancel, p2 });
  t.hasStrict(await subscribe(1), { op: Op.eventAdd, p1: Status.normal });
  await cancel(9);
  t.hasStrict(await subscribe(2), { op: Op.error, p2: Status.tooLarge });
  await cancel(1);
  t.hasStrict(await subscribe(2), { op: Op.eventAdd, p1: Status.normal });
});
