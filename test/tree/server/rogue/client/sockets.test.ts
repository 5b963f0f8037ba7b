import { once } from 'node:events';
import { createServer } from 'node:net';
import t from 'tap';
import * as zmtp from '../../../../../tree/protocol/zmtp.ts';
import { openSockets } from '../../../../../tree/server/rogue/client/sockets.ts';
import { findFreePort } from '../../../../support/ports.ts';

/** Starts a ZMTP server of `type` that replies to each message with `createReply(frames)`. */
async function startServer(t, port, type, createReply) {
  const server = createServer((socket) => {
    const reader = new zmtp.ZmtpReader();
    socket.write(zmtp.encodeGreeting());
    socket.write(zmtp.encodeCommand('READY', zmtp.encodeProperties({ 'Socket-Type': type })));
    socket.on('error', () => {});
    socket.on('data', (chunk) => {
      reader.push(chunk);
      for (let item; (item = reader.next());)
        if (!('name' in item)) socket.write(zmtp.encodeMessage(createReply(item)));
    });
  });
  t.teardown(() => server.close());
  await once(server.listen(port, '127.0.0.1'), 'listening');
}

t.test('the client subscribes to every topic, and a reply has the id of its request', async (t) => {
  const port = await findFreePort(2);
  await startServer(t, port, 'PUB', (frames) => frames);
  await startServer(t, port + 1, 'REP', (frames) => frames);
  const reply = Promise.withResolvers();
  const publication = Promise.withResolvers();
  const sockets = openSockets('127.0.0.1', port, {
    onReady: () => sockets.sendRequest(12, Buffer.from('request')),
    onReply: (id, payload) => reply.resolve([id, String(payload)]),
    onPublication: (payload) => publication.resolve([...payload]),
    onClose: reply.reject,
  });
  t.strictSame(await Promise.all([reply.promise, publication.promise]), [[12, 'request'], [1]]);
  sockets.close();
});

t.test('a port that is not the base port is reported', async (t) => {
  const port = await findFreePort(2);
  for (const offset of [0, 1]) await startServer(t, port + offset, 'REP', (frames) => frames);
  const closed = Promise.withResolvers();
  const sockets = openSockets('127.0.0.1', port, { onClose: closed.resolve });
  t.match(await closed.promise, /socket type is "REP"; expected "PUB"/);
  sockets.close();
});
