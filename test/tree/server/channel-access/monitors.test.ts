import { createSocket } from 'node:dgram';
import { EventEmitter, on, once } from 'node:events';
import { createServer } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { Monitors } from '../../../../tree/server/channel-access/monitors.ts';
import { serveChannelAccess } from '../../../../tree/server/channel-access/server.ts';
import { MessageReader, Op, Status, encodeMessage } from '../../../../tree/protocol/channel-access/messages.ts';
import { TIME_DOUBLE, encodeDbr } from '../../../../tree/protocol/channel-access/dbr.ts';
import { encodeSearchReply } from '../../../../tree/protocol/channel-access/search.ts';
import { createLoopbackEnvironment, createMockVariable } from '../../../support/epics.ts';

const LOOPBACK_ADDRESS = 0x7f00_0001;

async function startServer(t, env, value) {
  const server = await serveChannelAccess((name) => (name === 'X' ? createMockVariable(value) : undefined), env);
  t.after(() => server.close());
  return server;
}

/** Monitors X with no UDP search. Returns a function that resolves with the next value. */
function monitorOverTcp(t, nameServerPort) {
  const monitors = new Monitors({
    EPICS_CA_AUTO_ADDR_LIST: 'NO',
    EPICS_CA_NAME_SERVERS: `127.0.0.1:${nameServerPort}`,
  });
  t.after(() => monitors.close());
  const emitter = new EventEmitter();
  const updates = on(emitter, 'update');
  monitors.subscribe('X', (sample) => emitter.emit('update', sample?.values[0]));
  return async () => (await updates.next()).value[0];
}

t.test('a name server may start after the client, and restart', async (t) => {
  const env = await createLoopbackEnvironment();
  const getNextValue = monitorOverTcp(t, env.EPICS_CA_SERVER_PORT);
  const server = await startServer(t, env, 1);
  t.equal(await getNextValue(), 1);
  await server.close();
  t.equal(await getNextValue(), undefined);
  await startServer(t, env, 2);
  t.equal(await getNextValue(), 2);
});

t.test('a name server may redirect to another server', async (t) => {
  const env = await createLoopbackEnvironment();
  await startServer(t, env, 3);
  const nameServer = createServer((socket) => {
    const reader = new MessageReader();
    socket.on('error', () => {}).write(encodeMessage({ op: Op.version, count: 13 }));
    socket.on('data', (chunk) => {
      for (const { op, p2 } of reader.read(chunk).filter((message) => message.op === Op.search))
        socket.write(encodeMessage({ op, type: Number(env.EPICS_CA_SERVER_PORT), p1: LOOPBACK_ADDRESS, p2 }));
    });
  });
  await once(nameServer.listen(0, '127.0.0.1'), 'listening');
  t.after(() => nameServer.close());
  t.equal(await monitorOverTcp(t, nameServer.address().port)(), 3);
});

t.test('an invalid name server is an error that names the variable', async (t) => {
  for (const address of ['127.0.0.1:0', '127.0.0.1:70000', 'tcp://127.0.0.1'])
    t.throws(() => new Monitors({ EPICS_CA_AUTO_ADDR_LIST: 'NO', EPICS_CA_NAME_SERVERS: address }), {
      name: 'InputError',
      message: /^EPICS_CA_NAME_SERVERS must list/,
    });
});

/** A name server that has every PV, and sends `updates` in reply to the first subscription. */
async function startScriptedServer(t, updates) {
  const server = createServer((socket) => {
    const reader = new MessageReader();
    socket.on('error', () => {}).write(encodeMessage({ op: Op.version, count: 12 }));
    socket.on('data', (chunk) => {
      for (const request of reader.read(chunk)) {
        if (request.op === Op.search) socket.write(encodeSearchReply(request, socket.localPort, 'tcp'));
        if (request.op === Op.createChannel) socket.write(encodeMessage({ op: request.op, p1: request.p1, p2: 5 }));
        if (request.op === Op.eventAdd) socket.write(Buffer.concat(updates.splice(0).map(encodeMessage)));
      }
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return server.address().port;
}

function createUpdate(value, changes = {}) {
  const { read, metadata } = createMockVariable(value);
  const payload = encodeDbr(TIME_DOUBLE, 1, read(), metadata);
  return { op: Op.eventAdd, type: TIME_DOUBLE, count: 1, p1: Status.normal, payload, ...changes };
}

t.test('messages for another channel, type or operation are ignored', async (t) => {
  const port = await startScriptedServer(t, [
    createUpdate(1, { p2: 9 }),
    createUpdate(2, { type: 0 }),
    createUpdate(3, { op: Op.readNotify, p1: 0 }),
    { op: Op.serverDisconnect, p1: 9 },
    createUpdate(4),
  ]);
  t.equal(await monitorOverTcp(t, port)(), 4);
});

for (const [title, message] of [
  ['a failed update', createUpdate(2, { p1: Status.getFailed })],
  ['a disconnected channel', { op: Op.serverDisconnect }],
  ['a failed channel', { op: Op.createFailed }],
]) {
  t.test(`${title} is reported as undefined`, async (t) => {
    const getNextValue = monitorOverTcp(t, await startScriptedServer(t, [createUpdate(1), message]));
    t.strictSame([await getNextValue(), await getNextValue()], [1, undefined]);
  });
}

t.test('the first UDP search reply with a port is used, and other replies are ignored', async (t) => {
  const otherPort = await startScriptedServer(t, [createUpdate(1)]);
  const port = await startScriptedServer(t, [createUpdate(2)]);
  const udp = createSocket('udp4');
  await once(udp.bind(0, '127.0.0.1'), 'listening');
  const monitors = new Monitors({
    EPICS_CA_AUTO_ADDR_LIST: 'NO',
    EPICS_CA_ADDR_LIST: `127.0.0.1:${udp.address().port}`,
  });
  t.after(() => [monitors, udp].forEach((resource) => resource.close()));
  const sample = new Promise((resolve) => monitors.subscribe('X', resolve));
  const [, client] = await once(udp, 'message');
  const createReply = (type, changes = {}) => encodeMessage({ op: Op.search, type, p1: LOOPBACK_ADDRESS, ...changes });
  const replies = [
    createReply(otherPort, { op: Op.beacon }),
    createReply(otherPort, { p2: 9 }),
    createReply(0),
    createReply(port),
    createReply(otherPort),
  ];
  udp.send(replies, client.port, '127.0.0.1');
  t.strictSame((await sample)?.values, [2]);
});

t.test('close reports no disconnection, and a later subscription starts no search', async (t) => {
  const port = await startScriptedServer(t, [createUpdate(1)]);
  const monitors = new Monitors({ EPICS_CA_AUTO_ADDR_LIST: 'NO', EPICS_CA_NAME_SERVERS: `127.0.0.1:${port}` });
  const values = [];
  await new Promise((resolve) => monitors.subscribe('X', (sample) => resolve(values.push(sample?.values[0]))));
  monitors.close();
  // A socket emits `close` in the last phase of an event-loop iteration.
  await setImmediate();
  await setImmediate();
  const getTimers = t.capture(globalThis, 'setTimeout');
  monitors.subscribe('Y', () => {});
  t.strictSame(getTimers(), []);
  t.strictSame(values, [1]);
});

t.test('a name server of version 11 receives no search', async (t) => {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  monitorOverTcp(t, server.address().port);
  const [socket] = await once(server, 'connection');
  socket.end(encodeMessage({ op: Op.version, count: 11 }));
  t.strictSame(
    new MessageReader().read(Buffer.concat(await socket.toArray())).map(({ op }) => op),
    [Op.version, Op.clientName, Op.hostName],
  );
});
