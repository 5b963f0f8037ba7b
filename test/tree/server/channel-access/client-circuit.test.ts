import { once } from 'node:events';
import { createServer } from 'node:net';
import { mock } from 'node:test';
import t from 'tap';
import { MessageReader, Op, encodeMessage } from '../../../../tree/protocol/channel-access/messages.ts';
import { ClientCircuit } from '../../../../tree/server/channel-access/client-circuit.ts';

const ECHO_PERIOD_MS = 5000;

async function connectToMockServer(t) {
  mock.timers.enable({ apis: ['setInterval'] });
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const closed = Promise.withResolvers();
  const received = Promise.withResolvers();
  const circuit = new ClientCircuit(
    { host: '127.0.0.1', port: server.address().port },
    { onMessage: (_, message) => received.resolve(message), onClose: closed.resolve },
  );
  const [socket] = await once(server, 'connection');
  t.teardown(() => {
    circuit.close();
    socket.destroy();
    server.close();
    mock.timers.reset();
  });
  return { circuit, socket, closed: closed.promise, received: received.promise };
}

t.test('the circuit sends its handshake, and closes after 2 echoes without a response', async (t) => {
  const { socket } = await connectToMockServer(t);
  await once(socket, 'readable');
  mock.timers.tick(3 * ECHO_PERIOD_MS);
  t.strictSame(
    new MessageReader().read(Buffer.concat(await socket.toArray())).map(({ op }) => op),
    [Op.version, Op.clientName, Op.hostName, Op.echo, Op.echo],
  );
});

t.test('only a version message sets the server version', async (t) => {
  const { circuit, socket, received } = await connectToMockServer(t);
  socket.write(
    Buffer.concat(
      [
        { op: Op.version, count: 11 },
        { op: Op.echo, count: 5 },
      ].map(encodeMessage),
    ),
  );
  await received;
  t.equal(circuit.serverVersion, 11);
});

t.test('a malformed message closes the circuit', async (t) => {
  const { circuit, socket, closed } = await connectToMockServer(t);
  socket.write(encodeMessage({ op: Op.echo }).fill(1, 3, 4));
  t.equal(await closed, circuit);
});
