import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import t from 'tap';
import { findSocketOwner } from '../../../../tree/transport/tcp/socket-owner.ts';

for (const localAddress of ['127.0.0.1', '127.0.0.2']) {
  t.test(`the owner of a connection from ${localAddress} is this process`, async (t) => {
    const server = createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const client = connect({ host: '127.0.0.1', port: server.address().port, localAddress });
    const [socket] = await once(server, 'connection');
    t.after(() => void [client.destroy(), socket.destroy(), server.close()]);
    t.equal(await findSocketOwner(socket), process.pid);
  });
}
