import t from 'tap';
import { serveChannelAccess } from '../../../../tree/server/channel-access/server.ts';
import { Alarm, Base, CLASS_NAME, Severity } from '../../../../tree/protocol/channel-access/dbr.ts';
import { Mask, Op, Status, encodeText } from '../../../../tree/protocol/channel-access/messages.ts';
import { SearchFlag } from '../../../../tree/protocol/channel-access/search.ts';
import { connectCircuit } from '../../../support/ca-client.ts';
import { createLoopbackEnvironment, createMockVariable } from '../../../support/epics.ts';

const FIRST_SERVER_ID = 1;

const CLIENT_ID = 7;
const CREATE_CHANNEL = { op: Op.createChannel, p1: CLIENT_ID, payload: encodeText('X') };
const READ = { op: Op.readNotify, type: Base.double, count: 1, p1: FIRST_SERVER_ID, p2: 9 };

/** Connects to a server whose only PV is X. */
async function connectToVariable(t, variable) {
  const env = await createLoopbackEnvironment();
  const server = await serveChannelAccess((name) => (name === 'X' ? variable : undefined), env);
  t.after(() => server.close());
  return connectCircuit(t, env);
}

const sendRequests = async (t, variable, requests) => (await connectToVariable(t, variable))(...requests);

async function openChannel(t, variable) {
  const send = await connectToVariable(t, variable);
  await send(CREATE_CHANNEL);
  return send;
}

function createSubscription(mask) {
  const payload = Buffer.alloc(16);
  payload.writeUInt16BE(mask, 12);
  return { ...READ, op: Op.eventAdd, payload };
}

const decodeDoubles = (replies) => replies.map(({ payload }) => payload.readDoubleBE());

t.test('a TCP search for an unknown name gets NOT_FOUND only on request', async (t) => {
  const createSearch = (name, type, id) => ({
    op: Op.search,
    type,
    count: 13,
    p1: id,
    p2: id,
    payload: encodeText(name),
  });
  const replies = await sendRequests(t, createMockVariable(1), [
    createSearch('Y', SearchFlag.noReply, 1),
    createSearch('Y', SearchFlag.reply, 2),
    createSearch('X.EGU', SearchFlag.noReply, 3),
  ]);
  t.strictSame(
    replies.map(({ op, p2 }) => ({ op, id: p2 })),
    [
      { op: Op.notFound, id: 2 },
      { op: Op.search, id: 3 },
    ],
  );
});

t.test('an acknowledgement, or a put with an invalid count, writes nothing', async (t) => {
  const writes = [];
  const variable = { ...createMockVariable(1, { count: 3 }), write: async (values) => writes.push(values) };
  const createPut = (type, count, size) => ({
    op: Op.writeNotify,
    type,
    count,
    p1: FIRST_SERVER_ID,
    payload: Buffer.alloc(size),
  });
  const replies = await sendRequests(t, variable, [
    { op: Op.createChannel, payload: encodeText('X') },
    createPut(35, 1, 8),
    createPut(36, 1, 8),
    createPut(Base.double, 0, 8),
    createPut(Base.double, 4, 32),
    createPut(Base.double, 2, 8),
    createPut(Base.double, 2, 16),
  ]);
  t.strictSame(
    replies.filter(({ op }) => op === Op.writeNotify).map(({ p1 }) => p1),
    [Status.badType, Status.badType, Status.badCount, Status.badCount, Status.badCount, Status.normal],
  );
  t.strictSame(writes, [[0, 0]]);
});

t.test('a new channel reports its access rights, type and count', async (t) => {
  t.hasStrict(await sendRequests(t, createMockVariable(1, { count: 3 }), [CREATE_CHANNEL]), [
    { op: Op.accessRights, p1: CLIENT_ID, p2: 1 },
    { op: Op.createChannel, type: Base.double, count: 3, p1: CLIENT_ID, p2: FIRST_SERVER_ID },
  ]);
  t.equal((await sendRequests(t, { ...createMockVariable(1), write() {} }, [CREATE_CHANNEL]))[0].p2, 3);
});

t.test('an unknown name fails, and an unknown operation is ignored', async (t) => {
  const replies = await sendRequests(t, undefined, [{ op: 99 }, CREATE_CHANNEL]);
  t.hasStrict(replies, [{ op: Op.createFailed, p1: CLIENT_ID }]);
});

for (const [title, changes, expected] of [
  ['the maximum count', { count: 3 }, { op: Op.readNotify, count: 3, p1: Status.normal, p2: READ.p2 }],
  ['count 0', { count: 0 }, { count: 2 }],
  ['the class name', { type: CLASS_NAME, count: 0 }, { count: 1 }],
  ['a count above the maximum', { count: 4 }, { op: Op.error, p1: CLIENT_ID, p2: Status.badCount }],
  ['an unreadable type', { type: 35 }, { op: Op.error, p2: Status.badType }],
  ['a type that is too narrow', { type: Base.char }, { op: Op.readNotify, p1: Status.getFailed }],
  ['an unknown server id', { p1: 2 }, { op: Op.error, p1: 0xffff_ffff, p2: Status.badChannel }],
]) {
  t.test(`a read with ${title} has one reply`, async (t) => {
    const variable = createMockVariable(0, { count: 3 });
    variable.update({ values: [256, 1] });
    const replies = await (await openChannel(t, variable))({ ...READ, ...changes });
    t.equal(replies.length, 1);
    t.hasStrict(replies[0], expected);
  });
}

for (const [maskName, expected] of [
  ['value', [1, 2, 3, 4]],
  ['archive', [1, 2, 3, 4]],
  ['alarm', [1, 3, 4]],
]) {
  t.test(`a monitor with the ${maskName} mask receives the values ${expected.join()}`, async (t) => {
    const variable = createMockVariable(1);
    const send = await openChannel(t, variable);
    const initial = await send(createSubscription(Mask[maskName]));
    variable.update({ values: [2] });
    variable.update({ values: [3], alarm: Alarm.high });
    variable.update({ values: [4], severity: Severity.minor });
    t.strictSame(decodeDoubles([...initial, ...(await send())]), expected);
  });
}

t.test('while events are off, only the latest update is kept', async (t) => {
  const variable = createMockVariable(1);
  const send = await openChannel(t, variable);
  await send({ ...READ, op: Op.eventAdd }, { op: Op.eventsOff });
  for (const value of [2, 3]) variable.update({ values: [value] });
  t.strictSame(await send(), []);
  t.strictSame(decodeDoubles(await send({ op: Op.eventsOn })), [3]);
});

t.test('a repeated subscription id replaces the subscription, and an invalid type creates none', async (t) => {
  const variable = createMockVariable(1);
  const subscription = createSubscription(Mask.value);
  await (
    await openChannel(t, variable)
  )(subscription, subscription, { ...subscription, type: 35, p2: 10 });
  t.equal(variable.listeners.size, 1);
});

for (const [name, replyOp] of [
  ['eventCancel', Op.eventAdd],
  ['clearChannel', Op.clearChannel],
]) {
  t.test(`${name} ends a subscription, and is acknowledged`, async (t) => {
    const variable = createMockVariable(1);
    const send = await openChannel(t, variable);
    await send(createSubscription(Mask.value));
    t.hasStrict(await send({ ...READ, op: Op[name] }), [{ op: replyOp, p2: READ.p2 }]);
    t.equal(variable.listeners.size, 0);
  });
}

const PUT = { ...READ, op: Op.write, payload: Buffer.alloc(8) };

t.test("a successful put without notification has no reply, and has the client's names", async (t) => {
  const clients = [];
  const send = await openChannel(t, { ...createMockVariable(1), write: async (_, client) => clients.push(client) });
  const names = [
    { op: Op.clientName, payload: encodeText('alice') },
    { op: Op.hostName, payload: encodeText('console') },
  ];
  t.strictSame(await send(...names, PUT), []);
  t.strictSame(clients, ['alice@console (EPICS, 127.0.0.1)']);
});

t.test('a failed put without notification is reported as an error', async (t) => {
  const variable = createMockVariable(1);
  const failing = { ...variable, write: () => Promise.reject(new Error('Out of range')) };
  t.hasStrict(await (await openChannel(t, variable))(PUT), [{ op: Op.error, p2: Status.noWriteAccess }]);
  t.hasStrict(await (await openChannel(t, failing))(PUT), [{ op: Op.error, p2: Status.putFailed }]);
});
