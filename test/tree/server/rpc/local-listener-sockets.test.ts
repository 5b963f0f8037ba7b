// The listener alone, with raw loopback clients.
import { once } from 'node:events';
import { connect } from 'node:net';
import t from 'tap';
import { ZmtpReader } from '../../../../tree/protocol/zmtp.ts';
import { startLocalListener } from '../../../../tree/server/rpc/local-listener.ts';
import { ZmtpSocket } from '../../../../tree/transport/tcp/zmtp-socket.ts';

const ADDRESS = { host: '127.0.0.1', port: 0 };
const CLIENT = { name: 'bob', mayWrite: true };

async function connectToListener(t, authenticate, receiveMessage = (_peer) => {}) {
  const listener = await startLocalListener(ADDRESS, authenticate, { receiveMessage, removePeer() {} });
  const socket = connect(Number(new URL(listener.url).port), ADDRESS.host).on('error', () => {});
  t.after(() => {
    socket.destroy();
    return listener.close();
  });
  return socket;
}

/** Returns the server's peer and socket for an authorized client that has sent one request. */
async function connectPeer(t) {
  const { promise, resolve } = Promise.withResolvers();
  const authenticate = t.captureFn(async () => CLIENT);
  const socket = await connectToListener(t, authenticate, resolve);
  await new ZmtpSocket(socket, 'DEALER', { onReady() {}, onMessage() {}, onClose() {} }).send([Buffer.from('{}')]);
  return { peer: await promise, serverSocket: authenticate.args()[0][0] };
}

t.test("only an integer pid is appended to the client's name", async (t) => {
  const { peer } = await connectPeer(t);
  t.strictSame(
    [7, '7', undefined].map((pid) => peer.getClient({ pid }).name),
    ['bob pid 7', 'bob', 'bob'],
  );
});

t.test('a backlog of replies pauses reading until it is drained', async (t) => {
  const { peer, serverSocket } = await connectPeer(t);
  peer.send('short');
  t.equal(serverSocket.isPaused(), false);
  peer.send('x'.repeat(4 << 20));
  t.equal(serverSocket.isPaused(), true);
  await once(serverSocket, 'resume');
});

t.test('a client that is not authorized receives ERROR, and its socket lingers', async (t) => {
  const authenticate = t.captureFn(async () => undefined);
  const reader = new ZmtpReader();
  reader.push((await once(await connectToListener(t, authenticate), 'data'))[0]);
  t.equal(reader.next().name, 'ERROR');
  t.hasStrict(authenticate.args()[0][0], { destroyed: false, timeout: 1000 });
});

t.test('a platform other than Linux requires a key', async (t) => {
  t.intercept(process, 'platform', { value: 'darwin' });
  await t.rejects(connectToListener(t), /Only Linux identifies the user/);
});

t.test('at most 64 rejected sockets linger', async (t) => {
  const serverSockets = [];
  const allConnected = Promise.withResolvers();
  // All are rejected in one tick, so no linger timeout expires in between.
  const first = await connectToListener(t, (socket) => {
    if (serverSockets.push(socket) === 65) allConnected.resolve();
    return allConnected.promise;
  });
  await once(first, 'connect');
  const others = Array.from({ length: 64 }, () => connect(first.remotePort, ADDRESS.host).on('error', () => {}));
  t.after(() => others.forEach((socket) => socket.destroy()));
  await once(first, 'data');
  t.equal(serverSockets.filter(({ timeout }) => timeout).length, 64);
});
