import { createSocket } from 'node:dgram';
import { on, once } from 'node:events';
import { connect } from 'node:net';
import t from 'tap';
import { MessageReader, Op, encodeMessage, encodeText } from '../../../../tree/protocol/channel-access/messages.ts';
import { encodeSearchRequest } from '../../../../tree/protocol/channel-access/search.ts';
import { serveChannelAccess } from '../../../../tree/server/channel-access/server.ts';
import { connectCircuit } from '../../../support/ca-client.ts';
import { createLoopbackEnvironment, createMockVariable } from '../../../support/epics.ts';

const LOOPBACK = '127.0.0.1';
const findVariable = (name) => (name === 'X' ? createMockVariable(1) : undefined);

async function startServer(t, env) {
  const server = await serveChannelAccess(findVariable, env);
  t.after(() => server.close());
  return Number(env.EPICS_CA_SERVER_PORT);
}

async function bindUdpSocket(t, port = 0) {
  const socket = createSocket('udp4');
  t.after(() => socket.close());
  const datagrams = on(socket, 'message');
  await once(socket.bind(port, LOOPBACK), 'listening');
  return { socket, receiveMessages: async () => new MessageReader().read((await datagrams.next()).value[0]) };
}

t.test("a UDP reply has the request's sequence number, and omits unknown names", async (t) => {
  const port = await startServer(t, await createLoopbackEnvironment());
  const { socket, receiveMessages } = await bindUdpSocket(t);
  const version = encodeMessage({ op: Op.version, type: 1, p1: 42 });
  socket.send(encodeSearchRequest('Y', 1), port, LOOPBACK);
  socket.send([encodeSearchRequest('Y', 2), version, encodeSearchRequest('X', 3)], port, LOOPBACK);
  t.hasStrict(await receiveMessages(), [
    { op: Op.version, type: 1, p1: 42 },
    { op: Op.search, type: port, p2: 3 },
  ]);
});

t.test('beacons have consecutive ids and the TCP port, which a second server allocates', async (t) => {
  const env = await createLoopbackEnvironment();
  const { receiveMessages } = await bindUdpSocket(t, Number(env.EPICS_CA_REPEATER_PORT));
  const port = await startServer(t, env);
  for (const p1 of [0, 1]) t.hasStrict(await receiveMessages(), [{ op: Op.beacon, count: port, p1 }]);
  const second = await bindUdpSocket(t);
  await startServer(t, { ...env, EPICS_CAS_BEACON_PORT: String(second.socket.address().port) });
  t.not((await second.receiveMessages())[0].count, port);
});

t.test('an ignored host is disconnected before the version is sent', async (t) => {
  const port = await startServer(t, { ...(await createLoopbackEnvironment()), EPICS_CAS_IGNORE_ADDR_LIST: LOOPBACK });
  t.strictSame(await connect(port, LOOPBACK).toArray(), []);
});

t.test('a malformed message ends the connection', async (t) => {
  const socket = connect(await startServer(t, await createLoopbackEnvironment()), LOOPBACK);
  socket.write(encodeMessage({ op: Op.echo }).fill(1, 3, 4));
  t.strictSame(
    new MessageReader().read(Buffer.concat(await socket.toArray())).map(({ op }) => op),
    [Op.version],
  );
});

t.test('a UDP port in exclusive use is an UnavailableError', async (t) => {
  const env = await createLoopbackEnvironment();
  await bindUdpSocket(t, Number(env.EPICS_CA_SERVER_PORT));
  await t.rejects(serveChannelAccess(findVariable, env), {
    kind: 'unavailable',
    message: /Cannot serve EPICS on port/,
  });
});

t.test('a PV that is read-only or unknown stays so for a client who may write', async (t) => {
  const env = await createLoopbackEnvironment();
  const server = await serveChannelAccess(findVariable, env, async () => ({ name: 'bob', mayWrite: true }));
  t.after(() => server.close());
  const send = await connectCircuit(t, env);
  const replies = await send(...['Y', 'X'].map((name) => ({ op: Op.createChannel, payload: encodeText(name) })));
  t.hasStrict(replies, [{ op: Op.createFailed }, { op: Op.accessRights, p2: 1 }]);
});

t.test('only a client that may write gets write access to a writable PV', async (t) => {
  for (const mayWrite of [false, true]) {
    const env = await createLoopbackEnvironment();
    const variable = { ...createMockVariable(1), write: async () => {} };
    const server = await serveChannelAccess(
      () => variable,
      env,
      async () => ({ name: 'bob', mayWrite }),
    );
    t.after(() => server.close());
    const send = await connectCircuit(t, env);
    const [rights] = await send({ op: Op.createChannel, payload: encodeText('X') });
    t.hasStrict(rights, { op: Op.accessRights, p2: mayWrite ? 3 : 1 });
  }
});
