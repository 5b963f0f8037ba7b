import t from 'tap';
import { VirtualClock } from '../../../../../tree/emulation/virtual-clock.ts';
import { RogueConnection } from '../../../../../tree/server/rogue/client/connection.ts';
import { MockRogue, advanceWithHeartbeat, captureError } from './mock-rogue.ts';

const READ_MODE = { path: 'Top.Board.Status', attribute: 'mode' };
const READ_UNITS = { path: 'Top.Board.Heat', attribute: 'units' };

async function openConnection(t, rogue = new MockRogue()) {
  const clock = new VirtualClock('manual');
  const connection = new RogueConnection(rogue.openSockets, clock, 1000);
  t.teardown(() => connection.close());
  await connection.connect();
  return { clock, rogue, connection };
}

t.test('at most 128 requests are in flight, and each gets its own reply', async (t) => {
  const { rogue, connection } = await openConnection(t);
  rogue.blockedAttribute = 'mode';
  const requests = Array.from({ length: 300 }, (_, index) => (index % 2 ? READ_UNITS : READ_MODE));
  const replies = Promise.all(requests.map((request) => connection.sendRequest(request)));
  t.equal(rogue.requests.length, 128);
  rogue.resumeRequests();
  t.strictSame(
    await replies,
    requests.map((request) => (request === READ_MODE ? 'RO' : 'C')),
  );
});

t.test('a request that timed out is not resent, and its late reply answers no other request', async (t) => {
  const { clock, rogue, connection } = await openConnection(t);
  rogue.blockedAttribute = 'mode';
  const first = captureError(connection.sendRequest(READ_MODE));
  await clock.advance(1000);
  t.equal((await first).kind, 'no-reply');
  const second = connection.sendRequest(READ_UNITS);
  await clock.advance(750);
  rogue.resumeRequests();
  t.equal(await second, 'C');
  t.strictSame(
    rogue.requests.map(({ attr }) => attr),
    ['mode', 'units'],
  );
});

t.test('a request that times out behind a blocked request is never sent', async (t) => {
  const { clock, rogue, connection } = await openConnection(t);
  rogue.blockedAttribute = 'mode';
  void captureError(connection.sendRequest(READ_MODE));
  await clock.advance(1000);
  const second = captureError(connection.sendRequest(READ_UNITS));
  await clock.advance(1000);
  rogue.resumeRequests();
  await clock.advance(1000);
  t.equal((await second).kind, 'no-reply');
  t.strictSame(rogue.listPaths('units'), []);
});

t.test('a command has no timeout while the heartbeat continues', async (t) => {
  const setup = await openConnection(t);
  setup.rogue.blockedAttribute = 'mode';
  const reply = setup.connection.sendRequest(READ_MODE, { isCommand: true });
  await advanceWithHeartbeat(setup, 30);
  t.equal(setup.connection.status.error, undefined);
  setup.rogue.resumeRequests();
  t.equal(await reply, 'RO');
});

t.test('the link is lost after 5 s with no reply and no heartbeat', async (t) => {
  const { clock, rogue, connection } = await openConnection(t);
  rogue.blockedAttribute = 'mode';
  const failure = captureError(connection.sendRequest(READ_MODE, { isCommand: true }));
  await clock.advance(4750);
  t.equal(connection.status.error, undefined);
  await clock.advance(250);
  t.equal((await failure).message, 'Rogue sent no reply and no heartbeat for 5000 ms.');
});

t.test('a failed first attempt is retried, and each connection has a new generation', async (t) => {
  const { clock, rogue, connection } = await openConnection(t, Object.assign(new MockRogue(), { isUp: false }));
  await t.rejects(connection.sendRequest(READ_MODE), { kind: 'link-lost', message: /connection refused/ });
  rogue.isUp = true;
  await clock.advance(100);
  t.equal(await connection.sendRequest(READ_MODE), 'RO');
  t.equal(connection.generation, 1);
});

t.test('an attempt with no handshake times out', async (t) => {
  const clock = new VirtualClock('manual');
  const connection = new RogueConnection(() => ({ close() {} }), clock, 1000);
  await Promise.all([connection.connect(), clock.advance(1000)]);
  t.match(connection.status.error.message, /no handshake within 1000 ms/);
  await clock.advance(100);
  await connection.close();
});
