import { mock } from 'node:test';
import t from 'tap';
import { Connection } from '../../../../tree/server/rpc/connection.ts';

const TIMEOUT_MS = 400;
const PING_INTERVAL_MS = TIMEOUT_MS / 4;
const PING_ID = -1;
const INPUT_ERROR = { kind: 'input', reason: 'Invalid.' };
const waitForTick = () => new Promise(setImmediate);

/** A connection to a mock channel. `requests` omits the pings. */
async function openConnection(t) {
  mock.timers.enable({ apis: ['setInterval'] });
  const requests = [];
  let events;
  const recordRequest = (text) => JSON.parse(text).op === 'ping' || requests.push(JSON.parse(text));
  const openChannel = (channelEvents) => {
    events = channelEvents;
    return { send: recordRequest, close() {} };
  };
  const connection = new Connection(
    { identity: {}, timeoutHint: 'hint', openChannel },
    { url: 'mock', timeoutMs: TIMEOUT_MS },
  );
  t.teardown(() => {
    connection.close();
    mock.timers.reset();
  });
  await waitForTick();
  return { connection, requests, events, sendReply: (reply) => events.receiveText(JSON.stringify(reply)) };
}

t.test('a request receives its reports and its result, and other messages are ignored', async (t) => {
  const { connection, events, sendReply } = await openConnection(t);
  const reports = [];
  const result = connection.sendRequest({ op: 'exec' }, { report: (...args) => reports.push(args) });
  events.receiveText('{');
  for (const reply of [
    null,
    { id: 2, result: 0 },
    { id: 1, report: '' },
    { id: 1, report: 'a', reportKind: 'progress' },
  ])
    sendReply(reply);
  sendReply({ id: 1, result: 5 });
  t.equal(await result, 5);
  t.strictSame(reports, [[''], ['a', 'progress']]);
});

t.test('an abort cancels the request, which rejects with the abort reason', async (t) => {
  const { connection, requests, sendReply } = await openConnection(t);
  const controller = new AbortController();
  const result = connection.sendRequest({ op: 'exec' }, { signal: controller.signal });
  controller.abort(new RangeError('Interrupted'));
  sendReply({ id: 1, error: INPUT_ERROR });
  await t.rejects(result, RangeError);
  t.strictSame(requests.at(-1), { id: 1, op: 'cancel' });
});

t.test("a declined confirmation rejects with the confirmer's error", async (t) => {
  const { connection, requests, sendReply } = await openConnection(t);
  const result = connection.sendRequest({ op: 'exec' }, { confirmer: () => Promise.reject(new RangeError('No')) });
  sendReply({ id: 1, question: { path: 'Reboot' } });
  await waitForTick();
  sendReply({ id: 1, error: INPUT_ERROR });
  await t.rejects(result, RangeError);
  t.hasStrict(requests, [{ canConfirm: true }, { op: 'answer', isAccepted: false }]);
});

t.test('only an active subscription is canceled', async (t) => {
  const { connection, requests } = await openConnection(t);
  const id = connection.subscribe({ op: 'watch' }, () => {});
  connection.unsubscribe(id);
  connection.unsubscribe(id);
  t.strictSame(
    requests.map(({ op }) => op),
    ['watch', 'cancel'],
  );
});

t.test('the link is lost in the first ping interval after the timeout', async (t) => {
  const { connection } = await openConnection(t);
  const result = connection.sendRequest({ op: 'read' });
  mock.timers.tick(TIMEOUT_MS);
  t.equal(connection.status.error, undefined);
  mock.timers.tick(PING_INTERVAL_MS);
  await t.rejects(result, { kind: 'link-lost', message: /did not respond within 400 ms.*hint/ });
  await t.rejects(connection.sendRequest({ op: 'read' }), /did not respond/);
});

t.test('a second new session rejects the pending requests, and recreates the watches', async (t) => {
  const { connection, sendReply } = await openConnection(t);
  let sessionCount = 0;
  connection.onNewSession = () => sessionCount++;
  const result = connection.sendRequest({ op: 'read' });
  for (const isNew of [true, false]) sendReply({ id: PING_ID, result: { nowMs: 0, isNew } });
  sendReply({ id: PING_ID, error: INPUT_ERROR });
  t.equal(sessionCount, 0);
  sendReply({ id: PING_ID, result: { nowMs: 0, isNew: true } });
  t.equal(sessionCount, 1);
  await t.rejects(result, /The server restarted/);
});

t.test('close rejects pending and subsequent requests', async (t) => {
  const { connection } = await openConnection(t);
  const result = connection.sendRequest({ op: 'read' });
  connection.close();
  await t.rejects(result, /The tree was closed/);
  await t.rejects(connection.sendRequest({ op: 'read' }), /The tree was closed/);
});
