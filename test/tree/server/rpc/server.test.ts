import { Server } from 'node:net';
import { mock } from 'node:test';
import t from 'tap';
import { Dealer } from 'zeromq';
import { PROTOCOL } from '../../../../tree/server/rpc/messages.ts';
import { serveTree } from '../../../../tree/server/rpc/server.ts';
import { createSoftwareTree } from '../../../support/software-tree.ts';

async function connectDealer(t) {
  const server = await serveTree(await createSoftwareTree(t, {}), { url: '127.0.0.1:0' });
  const socket = new Dealer({ linger: 0 });
  t.after(async () => {
    socket.close();
    await server.close();
  });
  socket.connect(server.url);
  const sendFrames = async (...requests) => {
    await socket.send(requests.map((request) => JSON.stringify(request)));
    return JSON.parse((await socket.receive())[0]);
  };
  return { server, sendFrames };
}

t.test('a request must be one frame with an integer id and a string op', async (t) => {
  const { sendFrames } = await connectDealer(t);
  for (const frames of [[{ id: 1, op: 'ping' }, {}], [{ id: 1.5, op: 'ping' }], [{ id: 1, op: 1 }]])
    t.match((await sendFrames(...frames)).error.reason, /must be one JSON object/, JSON.stringify(frames));
});

t.test('describe requires the protocol version', async (t) => {
  const { sendFrames } = await connectDealer(t);
  t.equal((await sendFrames({ id: 1, op: 'describe', protocol: PROTOCOL })).result.root[0], 'Root');
  t.match((await sendFrames({ id: 2, op: 'describe', protocol: 0 })).error.reason, /version 1; received 0/);
});

t.test('a session ends after more than 10 idle seconds', async (t) => {
  mock.timers.enable({ apis: ['setInterval'] });
  t.after(() => mock.timers.reset());
  const { server, sendFrames } = await connectDealer(t);
  await sendFrames({ id: 1, op: 'ping' });
  mock.timers.tick(10_000);
  t.equal(server.getClientCount(), 1);
  mock.timers.tick(1000);
  t.equal(server.getClientCount(), 0);
});

t.test('the error for a port in use names --listen', async (t) => {
  const { server } = await connectDealer(t);
  await t.rejects(
    serveTree(undefined, { url: server.url }),
    /Address already in use\. Choose another port with --listen/,
  );
});

t.test('a request other than describe is handled by the session', async (t) => {
  const { sendFrames } = await connectDealer(t);
  t.hasStrict(await sendFrames({ id: 4, op: 'ping' }), { id: 4, result: { isNew: true } });
  t.hasStrict(await sendFrames({ id: 5, op: 'ping' }), { id: 5, result: { isNew: false } });
});

for (const [title, options, expectedMessage] of [
  ['a non-loopback host without a key', { url: '0.0.0.0:0' }, /non-loopback host 0\.0\.0\.0 requires keys/],
  ['readers without a key', { url: '127.0.0.1:0', readers: [{}] }, /those options require --key/],
  ['a failure to listen', { url: '127.0.0.1:0' }, /^Cannot serve on 127\.0\.0\.1:0: Mock failure\.$/],
] as const) {
  t.test(`${title} is rejected with its cause`, async (t) => {
    t.capture(Server.prototype, 'listen', () => {
      throw new Error('Mock failure.');
    });
    await t.rejects(serveTree(undefined, options), expectedMessage);
  });
}

t.test('the description of a node without children has no list of children', async (t) => {
  const { sendFrames } = await connectDealer(t);
  t.strictSame((await sendFrames({ id: 1, op: 'describe', protocol: PROTOCOL })).result.root, ['Root', 0, null]);
});
