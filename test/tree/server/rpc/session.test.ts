import t from 'tap';
import { open } from '../../../../tools/api/open.ts';
import { BusError } from '../../../../tree/base/errors.ts';
import { command, device, uint, variable } from '../../../../tree/model/index.ts';
import { SESSION_LIMITS, Session } from '../../../../tree/server/rpc/session.ts';

const WRITER = { name: 'writer', mayWrite: true };
const READER = { name: 'reader', mayWrite: false };

async function openSession(t) {
  const board = device('Test board', {
    Gain: uint(0x0, 'Gain'),
    Fifo: uint(0x4, 'FIFO', { access: 'ro', effect: 'fifo' }),
    Polarity: uint(0x8, 'Polarity', { confirm: 'The position is lost.' }),
    Broken: variable('Broken', { type: 'uint', get: () => Promise.reject(new BusError('No response.')) }),
    Wait: command('Wait', ({ sleep }) => sleep(1000)),
    Double: command('Double', (_, value) => 2 * value, { argument: { type: 'uint' } }),
  });
  const root = await open({ board, sim: true });
  const replies = [];
  const log = [];
  const session = new Session(
    root,
    (reply) => replies.push(reply),
    (entry) => log.push(entry),
  );
  t.after(async () => {
    session.end();
    await root.close();
  });
  const sendRequest = async (request, client = WRITER) => {
    await session.handleRequest({ id: 1, ...request }, client);
    return replies.at(-1);
  };
  return { root, log, replies, session, sendRequest };
}

t.test('a write is applied and logged', async (t) => {
  const { root, log, sendRequest } = await openSession(t);
  await sendRequest({ op: 'write', paths: ['Gain'], values: [5] });
  t.equal(await root.Gain.get(), 5);
  t.hasStrict(log, [{ who: 'writer', op: 'set', what: 'Gain=5' }]);
});

t.test('a write by a reader is rejected and logged', async (t) => {
  const { root, log, sendRequest } = await openSession(t);
  await sendRequest({ op: 'write', paths: ['Gain'], values: [5] }, READER);
  t.equal(await root.Gain.get(), 0);
  t.match(log.at(-1).error, /may only read/);
});

t.test('a dry run neither writes nor logs', async (t) => {
  const { root, log, sendRequest } = await openSession(t);
  t.strictSame(await sendRequest({ op: 'write', paths: ['Gain'], values: [5], dryRun: true }, READER), {
    id: 1,
    result: null,
  });
  t.equal(await root.Gain.get(), 0);
  t.strictSame(log, []);
});

for (const op of ['read', 'words']) {
  t.test(`${op} on a FIFO requires write access`, async (t) => {
    const { sendRequest } = await openSession(t);
    t.match((await sendRequest({ op, paths: ['Fifo'] }, READER)).error.reason, /may only read/);
  });
}

t.test('only the first ping reports a new session', async (t) => {
  const { sendRequest } = await openSession(t);
  t.equal((await sendRequest({ op: 'ping' })).result.isNew, true);
  t.equal((await sendRequest({ op: 'ping' })).result.isNew, false);
});

t.test('paths must be strings', async (t) => {
  const { sendRequest } = await openSession(t);
  t.match((await sendRequest({ op: 'read', paths: [1] })).error.reason, /array of strings/);
});

t.test('a watch beyond the limit is rejected', async (t) => {
  const { sendRequest } = await openSession(t);
  for (let id = 0; id < SESSION_LIMITS.watches; id++) await sendRequest({ id, op: 'watch', periodMs: 1000 });
  t.hasStrict(await sendRequest({ id: 999, op: 'watch', periodMs: 1000 }), { id: 999, error: { kind: 'unavailable' } });
});

t.test('a reader can read an ordinary register, and its boards are read-only', async (t) => {
  const { sendRequest } = await openSession(t);
  t.strictSame((await sendRequest({ op: 'read', paths: ['Gain'] }, READER)).result, [[0, 0]]);
  t.strictSame((await sendRequest({ op: 'words', paths: ['Gain'] }, READER)).result, [0]);
  t.hasStrict((await sendRequest({ op: 'boards' }, READER)).result, [{ readOnly: true }]);
  t.hasStrict((await sendRequest({ op: 'boards' }, WRITER)).result, [{ readOnly: false }]);
});

t.test('paths and values must be arrays, and the operation must exist', async (t) => {
  const { sendRequest } = await openSession(t);
  for (const changes of [{ paths: 'Gain' }, { values: 1 }])
    t.match((await sendRequest({ op: 'read', ...changes })).error.reason, /must be an array/);
  t.equal((await sendRequest({ op: 'erase' })).error.reason, 'Unknown operation "erase".');
});

t.test('a command is logged with its argument, if it has one', async (t) => {
  const { log, sendRequest } = await openSession(t);
  t.equal((await sendRequest({ op: 'exec', paths: ['Double'], values: [4] })).result, 8);
  await sendRequest({ op: 'exec', paths: ['Wait'] });
  t.hasStrict(log, [{ what: 'Double 4' }, { what: 'Wait' }]);
});

t.test('cancel aborts a running command', async (t) => {
  const { sendRequest } = await openSession(t);
  const reply = sendRequest({ op: 'exec', paths: ['Wait'] });
  await sendRequest({ op: 'cancel' });
  t.match((await reply).error.reason, /canceled the command/);
});

for (const [response, expectedValue] of [
  [{ op: 'answer', isAccepted: true }, 1],
  [{ op: 'answer', isAccepted: 'yes' }, 0],
  [{ op: 'cancel' }, 0],
]) {
  t.test(`after the confirmation response ${JSON.stringify(response)}, the value is ${expectedValue}`, async (t) => {
    const { root, replies, sendRequest } = await openSession(t);
    // An emulated board requires no confirmation.
    t.capture(root.Polarity, 'confirmation', async () => root.Polarity.info.confirm);
    const reply = sendRequest({ op: 'write', paths: ['Polarity'], values: [1], canConfirm: true });
    await new Promise(setImmediate);
    t.hasStrict(replies, [{ question: { path: 'Polarity' } }]);
    await sendRequest(response);
    await reply;
    t.equal(await root.Polarity.get(), expectedValue);
  });
}

t.test('a watch sends only the latest reading after each acknowledgement', async (t) => {
  const { root, replies, sendRequest } = await openSession(t);
  const getValues = () => replies.map(({ readings }) => readings.map(([, [value]]) => value));
  await sendRequest({ op: 'watch', paths: ['Gain'], periodMs: 10 });
  for (const value of [1, 2]) {
    await root.tree.clock.sleep(25);
    await root.Gain.set(value);
  }
  await root.tree.clock.sleep(25);
  t.strictSame(getValues(), [[0]]);
  for (const op of ['next', 'next', 'cancel', 'next']) await sendRequest({ op });
  await root.tree.clock.sleep(25);
  t.strictSame(getValues(), [[0], [2]]);
});

t.test('only a request beyond the pending limit is rejected', async (t) => {
  const { replies, session } = await openSession(t);
  const requests = Array.from({ length: SESSION_LIMITS.pending + 1 }, (_, id) => ({ id, op: 'ping' }));
  await Promise.all(requests.map((request) => session.handleRequest(request, READER)));
  t.strictSame(
    replies.filter(({ error }) => error).map(({ id }) => id),
    [SESSION_LIMITS.pending],
  );
});

t.test("time returns the tree's clock in nanoseconds", async (t) => {
  const { root, sendRequest } = await openSession(t);
  await root.tree.clock.sleep(2);
  t.equal((await sendRequest({ op: 'time' })).result, 2_000_000);
});

t.test('a poke is logged, and requires write access', async (t) => {
  const { root, log, sendRequest } = await openSession(t);
  await sendRequest({ op: 'poke', address: 0, values: [5] });
  await sendRequest({ op: 'poke', address: 0, values: [6] }, READER);
  t.equal(await root.Gain.get(), 5);
  t.hasStrict(log[0], { who: 'writer', op: 'poke', what: '0x00000000 0x00000005' });
  t.match(log.at(-1), { who: 'reader', error: /may only read/ });
});

t.test('a reader cannot peek a FIFO or an unmapped word', async (t) => {
  const { sendRequest } = await openSession(t);
  const peekWord = (address) => sendRequest({ op: 'peek', address, count: 1, allowsSideEffects: true }, READER);
  t.strictSame((await peekWord(0)).result, [0]);
  for (const address of [0x4, 0x100]) t.equal((await peekWord(address)).error.kind, 'refused');
});

t.test("the server validates a client's address and words", async (t) => {
  const { sendRequest } = await openSession(t);
  for (const request of [
    { op: 'peek', address: 0, count: 1e9 },
    { op: 'poke', address: 0, values: [-1] },
    { op: 'poke' },
  ])
    t.equal((await sendRequest(request)).error.kind, 'input');
});

t.test('a failed read of a node that has no value has null for its value and time, and its error', async (t) => {
  const { sendRequest } = await openSession(t);
  const { result } = await sendRequest({ op: 'read', paths: ['Broken'] });
  t.hasStrict(result, [[null, null, { kind: 'bus' }]]);
});

t.test("a failure is logged with the error's message, without its class name", async (t) => {
  const { log, sendRequest } = await openSession(t);
  await sendRequest({ op: 'write', paths: ['Gain'], values: [5] }, READER);
  t.match(log.at(-1).error, /^(?!\w*Error:).*may only read/);
});
