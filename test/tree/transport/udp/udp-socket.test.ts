import t from 'tap';
import { bindUdpSocket, createUdpSocket } from '../../../../tree/transport/udp/udp-socket.ts';

t.test('the socket type follows the address family', async (t) => {
  const sockets = ['127.0.0.1', '::1'].map(createUdpSocket);
  t.after(() => sockets.forEach((socket) => socket.close()));
  t.strictSame(
    sockets.map(({ type }) => type),
    ['udp4', 'udp6'],
  );
});

t.test('a host name is resolved', async (t) => {
  const socket = await bindUdpSocket('localhost', 0);
  t.after(() => socket.close());
  t.equal(socket.address().address, '127.0.0.1');
});

t.test('a numeric address is bound synchronously', async (t) => {
  const socket = createUdpSocket('127.0.0.1').bind(0, '127.0.0.1');
  t.after(() => socket.close());
  t.equal(socket.address().address, '127.0.0.1');
});

t.test('a port above 65535 is rejected', (t) =>
  t.rejects(bindUdpSocket('127.0.0.1', 0x1_0000), { code: 'ERR_SOCKET_BAD_PORT' }),
);
