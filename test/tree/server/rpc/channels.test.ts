import { once } from 'node:events';
import { promises } from 'node:fs';
import { createServer } from 'node:net';
import t from 'tap';
import { createConnector } from '../../../../tree/server/rpc/channels.ts';
import { ZmtpSocket } from '../../../../tree/transport/tcp/zmtp-socket.ts';
import { replaceBuiltin } from '../../../support/replace-builtin.ts';

/** Opens a channel to a loopback socket that the test controls. `firstEvent` resolves with the first text or failure. */
async function openChannel(t, options = {}) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const connector = await createConnector({ url: `127.0.0.1:${server.address().port}`, ...options });
  const { promise: firstEvent, resolve } = Promise.withResolvers();
  const channel = connector.openChannel({
    receiveText: (text) => resolve({ text }),
    onFailure: (failure) => resolve({ failure }),
  });
  const [socket] = await once(server, 'connection');
  t.after(() => {
    channel.close();
    socket.destroy();
    server.close();
  });
  return { channel, socket, firstEvent };
}

/** Completes the handshake, and calls `onMessage` with the connection and each message. */
function acceptClient(socket, onMessage = (_connection, _message) => {}) {
  const connection = new ZmtpSocket(socket, 'ROUTER', {
    onReady() {},
    onMessage: (message) => onMessage(connection, message),
    onClose() {},
  });
  return connection;
}

t.test('a message that precedes verification is dropped, and queued requests are then sent', async (t) => {
  const { channel, socket, firstEvent } = await openChannel(t);
  channel.send('request');
  await acceptClient(socket, (connection, message) => connection.send(message)).send([Buffer.from('unverified')]);
  t.strictSame(await firstEvent, { text: 'request' });
});

t.test('a server of another user than serverUser is a failure', async (t) => {
  const { channel, socket, firstEvent } = await openChannel(t, { serverUser: '3999999' });
  channel.send('request');
  acceptClient(socket, (connection, message) => connection.send(message));
  t.match((await firstEvent).failure, /^This server runs as .*so no request was sent/);
});

t.test('a disconnection before the handshake is a handshake failure', async (t) => {
  const { socket, firstEvent } = await openChannel(t);
  socket.destroy();
  t.match((await firstEvent).failure, /^The handshake with the server failed/);
});

t.test('a disconnection after the handshake is a lost connection', async (t) => {
  const { channel, socket, firstEvent } = await openChannel(t);
  channel.send('request');
  acceptClient(socket, () => socket.destroy());
  t.match((await firstEvent).failure, /^The connection to the server was lost/);
});

for (const option of ['key', 'serverKey']) {
  t.test(`${option} alone is an input error`, (t) =>
    t.rejects(createConnector({ url: '127.0.0.1:1', [option]: 'file' }), /must be used together/),
  );
}

t.test('a server whose user cannot be identified is a failure', async (t) => {
  replaceBuiltin(t, promises, 'readFile', async () => '');
  const { socket, firstEvent } = await openChannel(t);
  acceptClient(socket);
  t.match((await firstEvent).failure, /^Cannot identify the user of this server/);
});
