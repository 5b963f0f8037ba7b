import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import t from 'tap';
import { createSingleFrameBatch } from '../../../../tree/transport/link.ts';
import { bindAllPorts } from '../../../../tree/transport/socket/served-board.ts';
import {
  DATAGRAM_PORT_OFFSET,
  createDatagramBinder,
  openDatagramStream,
} from '../../../../tree/transport/udp/datagram-stream.ts';
import { LOOPBACK, bindSocket } from './rssi-peers.ts';

t.test('the server subscribes at the first datagram, and sends each frame as one datagram', async (t) => {
  const subscription = Promise.withResolvers();
  const stream = { addReceiver: subscription.resolve, removeReceiver() {} };
  const server = await bindAllPorts([createDatagramBinder(stream)], {}, String);
  t.after(() => server.close());
  const client = await bindSocket(t);
  client.send(Buffer.alloc(4), server.port + DATAGRAM_PORT_OFFSET, LOOPBACK);
  const forwardBatch = await subscription.promise;
  for (const byte of [1, 2]) {
    forwardBatch(createSingleFrameBatch(Uint8Array.of(byte)));
    t.strictSame((await once(client, 'message'))[0], Buffer.of(byte));
  }
});

t.test('the client drops datagrams only while 1 MiB is queued', async (t) => {
  const board = await bindSocket(t);
  const sockets = [];
  const recordSocket = ({ socket }) => sockets.push(socket);
  subscribe('udp.socket', recordSocket);
  t.after(() => unsubscribe('udp.socket', recordSocket));
  const stream = await openDatagramStream({ host: LOOPBACK, port: board.address().port }, () => {});
  t.after(() => stream.close());
  for (let count = 0; count < 40; count++) sockets[0].emit('message', Buffer.alloc(1 << 15));
  t.equal(await new Promise((resolve) => stream.receive(({ count }) => resolve(count))), 32);
});
