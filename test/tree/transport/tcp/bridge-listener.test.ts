import { promises } from 'node:fs';
import { connect } from 'node:net';
import t from 'tap';
import { ConditionVariable } from '../../../../tree/transport/socket/condition-variable.ts';
import { bindAllPorts } from '../../../../tree/transport/socket/served-board.ts';
import { BridgeListener } from '../../../../tree/transport/tcp/bridge-listener.ts';
import { ZmtpSocket } from '../../../../tree/transport/tcp/zmtp-socket.ts';
import { replaceBuiltin } from '../../../support/replace-builtin.ts';

async function startEchoBridge(t) {
  const events: string[] = [];
  const eventAdded = new ConditionVariable();
  const recordEvent = (event: string) => {
    events.push(event);
    eventAdded.notifyAll();
  };
  const startSession = (send) => ({
    onMessage: async (message) => send(message),
    onEnd: () => recordEvent('session end'),
  });
  const server = await bindAllPorts([(address) => BridgeListener.bind(address, {}, startSession)], {}, String);
  t.after(() => server.close());
  const connectSocket = (type: 'PUSH' | 'PULL', clientId?: string) =>
    new Promise<ZmtpSocket>((resolve) => {
      const socket = new ZmtpSocket(
        connect(server.port + (type === 'PULL' ? 1 : 0), server.host),
        type,
        {
          onReady: () => resolve(socket),
          onMessage: ([part]) => recordEvent(`${clientId} received ${String(part)}`),
          onClose: () => recordEvent(`${type} closed`),
        },
        { clientId },
      );
    });
  const waitForEvents = async (count: number) => {
    while (events.length < count) await eventAdded.wait();
    return events.toSorted();
  };
  return { connectSocket, waitForEvents };
}

t.test('replies are routed by client id, and a request is held until the reply socket connects', async (t) => {
  const { connectSocket, waitForEvents } = await startEchoBridge(t);
  for (const clientId of ['A', 'B']) await (await connectSocket('PUSH', clientId)).send([Buffer.from(clientId)]);
  for (const clientId of ['B', 'A']) await connectSocket('PULL', clientId);
  t.strictSame(await waitForEvents(2), ['A received A', 'B received B']);
});

t.test('the sockets of a client without an id are paired', async (t) => {
  const { connectSocket, waitForEvents } = await startEchoBridge(t);
  await connectSocket('PULL');
  await (await connectSocket('PUSH')).send([Buffer.from('A')]);
  t.strictSame(await waitForEvents(1), ['undefined received A']);
});

for (const [closedType, otherType] of [
  ['PUSH', 'PULL'],
  ['PULL', 'PUSH'],
] as const) {
  t.test(`closing the ${closedType} socket ends the session and closes the ${otherType} socket`, async (t) => {
    const { connectSocket, waitForEvents } = await startEchoBridge(t);
    const sockets = { PUSH: await connectSocket('PUSH', 'A'), PULL: await connectSocket('PULL', 'A') };
    await sockets.PUSH.send([Buffer.from('A')]);
    await waitForEvents(1);
    sockets[closedType].destroy();
    t.strictSame(await waitForEvents(3), ['A received A', `${otherType} closed`, 'session end']);
  });
}

t.test('a second pair of sockets with the same client id has its own session', async (t) => {
  const { connectSocket, waitForEvents } = await startEchoBridge(t);
  for (const count of [1, 2]) {
    await connectSocket('PULL', 'A');
    await (await connectSocket('PUSH', 'A')).send([Buffer.from(String(count))]);
    await waitForEvents(count);
  }
  t.strictSame(await waitForEvents(2), ['A received 1', 'A received 2']);
});

t.test('a second unidentified client of one host is rejected', async (t) => {
  // Without a socket table, the listener cannot identify the client's process.
  replaceBuiltin(t, promises, 'readFile', async () => '');
  const { connectSocket, waitForEvents } = await startEchoBridge(t);
  await connectSocket('PULL');
  await (await connectSocket('PUSH')).send([Buffer.from('A')]);
  await waitForEvents(1);
  await connectSocket('PULL');
  t.strictSame(await waitForEvents(2), ['PULL closed', 'undefined received A']);
});
