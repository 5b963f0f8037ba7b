import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { loadConfig, saveConfig } from '../../../../../tree/config/index.ts';
import { connectToRogue } from '../../../../../tree/server/rogue/client/client.ts';
import { MockRogue, advanceWithHeartbeat, attachToMock, captureError } from './mock-rogue.ts';

t.test('the tree is complete unless it is opened lazily', async (t) => {
  const { root } = await attachToMock(t);
  t.strictSame(
    root.find('**.Gain').map(({ path }) => path),
    ['Spare.Inner.Gain'],
  );
});

t.test('a read-only tree sends no write and no command', async (t) => {
  const { root, rogue } = await attachToMock(t, { readOnly: true });
  await t.rejects(root.Board.Scratch.set(1), { kind: 'refused' });
  await t.rejects(root.Board.Reset.exec(), { kind: 'refused' });
  t.strictSame(rogue.requests, []);
});

t.test('operations take effect in the order of their calls', async (t) => {
  const { Scratch } = (await attachToMock(t)).root.Board;
  t.strictSame(await Promise.all([Scratch.get(), Scratch.set(4), Scratch.get()]), [0, undefined, 4]);
});

t.test("a command's argument is checked, and its result returned", async (t) => {
  const { Board } = (await attachToMock(t)).root;
  t.equal(await Board.Increment.exec('41'), 42);
  await t.rejects(Board.Increment.exec(1.5), { kind: 'input' });
  await t.rejects(Board.Reset.exec(1), /takes no argument/);
  await t.rejects(Board.Scratch.exec(), /not a command/);
});

t.test('a command of a disabled device is refused', async (t) => {
  const { root, rogue } = await attachToMock(t);
  await t.rejects(root.Spare.Reset.exec(), /Spare is disabled/);
  t.strictSame(rogue.listPaths('__call__'), []);
});

t.test('a long command reports progress, and blocks other requests without a lost link', async (t) => {
  const setup = await attachToMock(t);
  const { root, rogue } = setup;
  rogue.blockedAttribute = '__call__';
  const reports = [];
  const result = root.Board.Increment.exec(1, { report: (text) => reports.push(text) });
  await setup.clock.advance(0);
  const readError = captureError(root.Board.Scratch.get());
  const boards = root.boards();
  await advanceWithHeartbeat(setup, 20);
  t.equal((await readError).kind, 'no-reply');
  t.equal((await boards)[0].findings[0].severity, 'warning');
  rogue.resumeRequests();
  t.equal(await result, 2);
  t.equal(reports.at(-1), 'Waiting for Rogue to finish Board.Increment: 20 s');
});

t.test('a command whose server dies has an unknown outcome', async (t) => {
  const { root, rogue, clock } = await attachToMock(t);
  rogue.blockedAttribute = '__call__';
  const failure = captureError(root.Board.Reset.exec());
  await clock.advance(1);
  rogue.stopServer();
  t.match(await failure, { kind: 'link-lost', message: /may or may not have completed/ });
  t.equal((await root.boards())[0].findings[0].severity, 'error');
});

t.test('an aborted command rejects, and reports that it continues', async (t) => {
  const { root, rogue, clock } = await attachToMock(t);
  rogue.blockedAttribute = '__call__';
  const controller = new AbortController();
  const reports = [];
  const options = { signal: controller.signal, report: (text) => reports.push(text) };
  const failure = captureError(root.Board.Reset.exec(undefined, options));
  await clock.advance(1);
  controller.abort();
  t.equal(await failure, controller.signal.reason);
  t.strictSame(reports, ['Rogue cannot cancel Board.Reset, so it continues to run.']);
});

t.test('raw words are unavailable', async (t) => {
  const { root } = await attachToMock(t);
  await t.rejects(root.Board.Scratch.words(), { kind: 'unavailable' });
  await t.rejects(root.tree.writeRawWords(root, 0, [0]), { kind: 'unavailable' });
});

t.test('a saved configuration omits the values of disabled devices', async (t) => {
  const { root } = await attachToMock(t);
  const file = join(t.testdir(), 'saved.yml');
  const { skipped } = await saveConfig(root.Spare, file);
  t.strictSame(
    skipped.map(({ path }) => path),
    ['Spare.Scratch', 'Spare.Inner.Gain'],
  );
  t.notMatch(readFileSync(file, 'utf8'), /Scratch/);
});

t.test("a configuration writes a device's enable first, and nothing else of a device that it disables", async (t) => {
  const { root, rogue } = await attachToMock(t);
  const file = join(t.testdir(), 'loaded.yml');
  writeFileSync(file, 'Top:\n  Board: { Scratch: 1, enable: False }\n  Spare: { Scratch: 2, enable: True }\n');
  await loadConfig(root, file);
  t.strictSame(rogue.listPaths('set'), ['Top.Board.enable', 'Top.Spare.enable', 'Top.Spare.Scratch']);
});

t.test('an unreachable server fails, except in a rig with keepGoing', async (t) => {
  const rogue = Object.assign(new MockRogue(), { isUp: false });
  await t.rejects(attachToMock(t, {}, rogue), { kind: 'unavailable', message: /Cannot connect to Rogue/ });
  const options = { url: 'rogue://mock:1', openSockets: rogue.openSockets, keepGoing: true };
  await using root = await connectToRogue(options, 'Daq', {});
  t.match((await root.boards())[0].findings, [{ path: 'Daq', severity: 'error' }]);
});

t.test('an invalid URL is an input error', async (t) => {
  for (const url of ['rogue://127.0.0.1', 'rogue://127.0.0.1:65535'])
    await t.rejects(connectToRogue({ url }), { kind: 'input' });
});
