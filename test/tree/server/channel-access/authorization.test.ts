import { once } from 'node:events';
import { connect } from 'node:net';
import t from 'tap';
import { open } from '../../../../tools/api/open.ts';
import { serveEpics } from '../../../../tree/server/channel-access/tree-server.ts';
import { device, uint } from '../../../../tree/model/index.ts';
import { MessageReader, Op, encodeMessage, encodeText } from '../../../../tree/protocol/channel-access/messages.ts';
import { createLoopbackEnvironment } from '../../../support/epics.ts';

const DBR_LONG = 5;

/** Puts 9 as the stated user "mallory". Returns whether it got replies, the value afterwards and the logged users. */
async function putAs(t, client) {
  const root = await open({ sim: true, board: device('A board', { Pad: uint(0, 'A register', { bits: 8 }) }) });
  const users = [];
  const options = { prefix: 'T', writable: ['Pad'], log: ({ who }) => users.push(who) };
  const env = await createLoopbackEnvironment();
  const server = await serveEpics(root, { ...options, env, authenticate: async () => client });
  t.after(() => server.close().then(() => root.close()));
  const socket = connect(Number(new URL(server.url).port), '127.0.0.1').on('error', () => {});
  await once(socket, 'connect');
  const requests = [
    { op: Op.clientName, payload: encodeText('mallory') },
    { op: Op.createChannel, p1: 1, payload: encodeText('T:Pad') },
    { op: Op.writeNotify, type: DBR_LONG, count: 1, p1: 1, p2: 1, payload: Buffer.from([0, 0, 0, 9]) },
  ];
  socket.write(Buffer.concat(requests.map((request) => encodeMessage(request))));
  const reader = new MessageReader();
  const replies = [];
  socket.on('data', (chunk) => {
    replies.push(...reader.read(chunk));
    if (replies.some(({ op }) => op === Op.writeNotify)) socket.destroy();
  });
  await new Promise((resolve) => socket.on('close', resolve));
  return { hasReplies: replies.length > 0, value: await root.node('Pad').get(), users };
}

t.test('a user who is not authorized receives no reply', async (t) => {
  t.strictSame(await putAs(t, undefined), { hasReplies: false, value: 0, users: [] });
});

t.test('a reader cannot put', async (t) => {
  t.strictSame(await putAs(t, { name: 'bob', mayWrite: false }), { hasReplies: true, value: 0, users: [] });
});

t.test("a writer's put is logged under the verified name", async (t) => {
  t.strictSame(await putAs(t, { name: 'bob', mayWrite: true }), { hasReplies: true, value: 9, users: ['bob (EPICS)'] });
});
