import { resolve } from 'node:path';
import t from 'tap';
import { BusError } from '../../../../tree/base/errors.ts';
import { runWithConfirmer } from '../../../../tree/model/confirmation.ts';
import { command, device, local, uint, variable } from '../../../../tree/model/index.ts';
import { connect } from '../../../../tree/server/rpc/client.ts';
import { serveTree } from '../../../../tree/server/rpc/server.ts';
import { createSoftwareTree } from '../../../support/software-tree.ts';
import { openSourceBoard } from '../../../support/source-board.ts';

const BOARD = device('Test board', {
  Gain: uint(0x0, 'Gain', { confirm: 'The position is lost.' }),
  Taps: uint(0x10, 'Taps', { bits: 16, length: 4 }),
  Fifo: uint(0x20, 'FIFO', { access: 'ro', effect: 'fifo' }),
  Pair: local('Software array', [0, 0], { length: 2 }),
  Label: local('Label', ''),
  File: local('File', '', { isFilePath: true }),
  Broken: variable('Broken', { type: 'uint', get: () => Promise.reject(new BusError('No response.')) }),
  Start: command('Start', () => {}),
  Double: command('Double', (_, value) => 2 * value, { argument: { type: 'uint' } }),
});

async function startServer(t, options = {}) {
  const source = await openSourceBoard(t, BOARD, { realTime: true });
  const server = await serveTree(source, { url: '127.0.0.1:0', ...options });
  let closing;
  const closeServer = () => (closing ??= server.close());
  t.teardown(closeServer);
  return { source, url: server.url, closeServer };
}

async function connectClient(t, options = {}, ...rigLocation) {
  const server = await startServer(t);
  const root = await connect({ url: server.url, ...options }, ...rigLocation);
  t.teardown(() => root.close());
  return { ...server, root };
}

t.test("an element of a register array has its own address, and uses the server's word", async (t) => {
  const { root, source } = await connectClient(t);
  const element = root.node('Taps[3]');
  await element.set(7);
  t.hasStrict(element.info, { address: 0x14, bit: 16, length: undefined });
  t.strictSame(await root.tree.words(root.Taps), [0, 7 << 16]);
  t.strictSame(await source.Taps.get(), [0, 0, 0, 7]);
  t.throws(() => root.node('Pair[0]'), { kind: 'input' });
});

t.test('only a nonempty file path is resolved by the client', async (t) => {
  const { root, source } = await connectClient(t);
  await root.setAll({ File: 'runs', Label: 'runs' });
  t.strictSame([await source.File.get(), await source.Label.get()], [resolve('runs'), 'runs']);
  await root.File.set('');
  t.equal(await source.File.get(), '');
});

t.test('a command transfers its argument and its result', async (t) => {
  const { root } = await connectClient(t);
  t.strictSame([await root.Double.exec(4), await root.Start.exec()], [8, undefined]);
});

t.test("a failed read has the server's error and no value", async (t) => {
  const { root } = await connectClient(t);
  const [{ value, error }] = await root.tree.read([root.Broken]);
  t.equal(value, undefined);
  t.type(error, BusError);
});

t.test("the time of a reading is on the client's clock", async (t) => {
  const { root } = await connectClient(t);
  const [{ timeMs }] = await root.tree.read([root.Gain]);
  t.ok(Math.abs(root.tree.clock.nowMs() - timeMs) < timeMs / 2);
});

t.test('a read-only client can validate a write, but cannot write or run a command', async (t) => {
  const { root } = await connectClient(t, { readOnly: true });
  await t.resolves(root.tree.write([[root.Gain, 1]], true));
  await t.rejects(root.Gain.set(1), { kind: 'refused' });
  await t.rejects(root.Start.exec(), { kind: 'refused' });
  t.hasStrict(await root.boards(), [{ readOnly: true }]);
});

t.test('a FIFO or a command cannot be watched', async (t) => {
  const { root } = await connectClient(t);
  for (const node of [root.Fifo, root.Start]) t.throws(() => root.tree.watch([node], () => {}, 10), { kind: 'input' });
});

t.test('a write requires one confirmation, and a dry run none', async (t) => {
  const { root } = await connectClient(t);
  // An emulated board requires no confirmation.
  t.capture(root.Gain, 'confirmation', async () => root.Gain.info.confirm);
  const paths = [];
  const confirmer = async ({ path }) => void paths.push(path);
  for (const dryRun of [true, false])
    await runWithConfirmer(confirmer, [], () => root.tree.write([[root.Gain, 1]], dryRun));
  t.strictSame(paths, ['Gain']);
});

t.test("in a rig, paths start with the server's name", async (t) => {
  const { root } = await connectClient(t, {}, 'Remote', await createSoftwareTree(t, {}));
  t.equal(root.Gain.path, 'Remote.Gain');
  t.equal(await root.Gain.get(), 0);
  t.hasStrict(await root.boards(), [{ path: 'Remote', readOnly: false }]);
});

t.test('after the server closes, watched values are stale and health reports an error', async (t) => {
  const { root, closeServer } = await connectClient(t, { timeoutMs: 60_000 });
  const stale = Promise.withResolvers();
  root.tree.watch([root.Gain], ([reading]) => (reading.error ? stale.resolve(reading) : void closeServer()), 10);
  t.hasStrict(await stale.promise, { value: 0, error: { kind: 'link-lost' } });
  t.hasStrict(await root.health(), [{ name: 'Server', severity: 'error' }]);
  t.hasStrict(await root.boards(), [{ type: 'server', findings: [{ severity: 'error' }] }]);
});

t.test('keepGoing replaces an unavailable server with an empty device, only in a rig', async (t) => {
  const { url } = await startServer(t, { authenticate: async () => undefined });
  const parent = await createSoftwareTree(t, {});
  await t.rejects(connect({ url }, 'Remote', parent), { kind: 'unavailable' });
  await t.rejects(connect({ url, keepGoing: true }), { kind: 'unavailable' });
  await using root = await connect({ url, keepGoing: true }, 'Remote', parent);
  t.strictSame(root.children, []);
});

t.test('a client key and a server key are required together', async (t) => {
  const { url } = await startServer(t);
  for (const option of ['key', 'serverKey'])
    await t.rejects(connect({ url, [option]: 'a.key' }), /must be used together/);
});

t.test('a read after close is stale', async (t) => {
  const { root } = await connectClient(t);
  await root.close();
  t.hasStrict(await root.tree.read([root.Gain]), [{ error: { kind: 'link-lost' } }]);
});

t.test('a client of a simulated tree has a simulated clock', async (t) => {
  const source = await createSoftwareTree(t, {});
  t.intercept(source.tree.clock, 'isSimulated', { value: true });
  const server = await serveTree(source, { url: '127.0.0.1:0' });
  const root = await connect({ url: server.url });
  t.teardown(() => root.close().then(() => server.close()));
  t.equal(root.tree.clock.isSimulated, true);
});
