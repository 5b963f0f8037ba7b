import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import t from 'tap';
import { findPeerRow, findPeerSocket, isLoopbackAddress } from '../../../../tree/transport/tcp/peer-socket.ts';

const ENDPOINTS = { localAddress: '127.0.0.1', localPort: 0x238b, remoteAddress: '127.0.0.1', remotePort: 0x9000 };
const formatRow = (source, destination, uid, inode) =>
  `   0: ${source} ${destination} 01 00000000:00000000 00:00000000 00000000 ${uid} 0 ${inode} 1\n`;

t.test('the row is that of the remote socket, by both addresses and both ports', async (t) => {
  const table = [
    formatRow('0100007F:238B', '0100007F:9000', 1, 11),
    formatRow('0200007F:9000', '0100007F:238B', 2, 12),
    formatRow('0100007F:9000', '0200007F:238B', 3, 13),
    formatRow('0100007F:9000', '0100007F:238C', 4, 14),
    formatRow('0100007F:9000', '0100007F:238B', 5, 15),
  ].join('');
  t.strictSame(findPeerRow(table, ENDPOINTS), { uid: 5, inode: '15' });
});

t.test('a closed socket, which shows uid 0, identifies no user', async (t) => {
  t.equal(findPeerRow(formatRow('0100007F:9000', '0100007F:238B', 0, 0), ENDPOINTS), undefined);
});

t.test('an IPv6 socket with a mapped address matches an IPv4 connection', async (t) => {
  const address = '0000000000000000FFFF00000100007F';
  t.equal(findPeerRow(formatRow(`${address}:9000`, `${address}:238B`, 7, 17), ENDPOINTS)?.uid, 7);
});

t.test('a live connection has the uid of its process until that closes it', async (t) => {
  const server = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = connect(server.address().port, '127.0.0.1');
  const [socket] = await once(server, 'connection');
  t.after(() => void (socket.destroy(), server.close()));
  t.equal((await findPeerSocket(socket))?.uid, process.geteuid());
  await once(client.destroy(), 'close');
  t.equal(await findPeerSocket(socket), undefined);
});

t.test('only loopback addresses are loopback', async (t) => {
  const addresses = ['127.0.1.1', '::1', '::ffff:127.0.0.1', '0.0.0.0', '::', '127.0.0.1.example'];
  t.strictSame(addresses.map(isLoopbackAddress), [true, true, true, false, false, false]);
});
