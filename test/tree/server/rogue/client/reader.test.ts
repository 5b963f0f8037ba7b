import t from 'tap';
import { VirtualClock } from '../../../../../tree/emulation/virtual-clock.ts';
import { RogueConnection } from '../../../../../tree/server/rogue/client/connection.ts';
import { Reader } from '../../../../../tree/server/rogue/client/reader.ts';
import { MockRogue, attachToMock } from './mock-rogue.ts';

async function watchHeat(t) {
  const setup = await attachToMock(t);
  const readings = [];
  setup.root.watch(['Board.Heat'], ([reading]) => readings.push(reading), { periodMs: 500 });
  await setup.clock.advance(1);
  return { ...setup, readings };
}

t.test('publications are stored only after a subscription, and until the link is lost', async (t) => {
  const rogue = new MockRogue();
  const clock = new VirtualClock('manual');
  const connection = new RogueConnection(rogue.openSockets, clock, 1000);
  const reader = new Reader(connection, undefined, clock, 'rogue://mock:1');
  await connection.connect();
  rogue.publishValues({ 'Top.Early': { value: 1n } });
  reader.subscribeToUpdates();
  rogue.publishValues({ 'Top.Late': { value: 1n } });
  t.strictSame([...reader.publishedSamples.keys()], ['Late']);
  rogue.stopServer();
  t.equal(reader.publishedSamples.size, 0);
});

t.test('wildcards skip bulkEn=False, and a full path reads it', async (t) => {
  const { root, rogue } = await attachToMock(t);
  await root.readAll(['Board.*']);
  t.notMatch(rogue.listPaths('getVariableValue').join(), /Fifo/);
  t.equal(await root.Board.Fifo.get(), 0);
});

t.test('the cached value of a disabled device is not returned, even through a LinkVariable', async (t) => {
  const { root, rogue } = await attachToMock(t);
  await t.rejects(root.Spare.Scratch.get(), /Spare is disabled/);
  await t.rejects(root.Board.SpareAlias.get(), /Spare is disabled/);
  t.strictSame(rogue.listPaths('getVariableValue'), []);
  t.equal(await root.Spare.enable.get(), false);
});

t.test('a read fails if its device is disabled while it is in flight', async (t) => {
  const { root, rogue, clock } = await attachToMock(t);
  rogue.blockedAttribute = 'getVariableValue';
  const value = root.Board.Scratch.get();
  await clock.advance(1);
  rogue.findNode('Top.Board.enable').value = false;
  rogue.resumeRequests();
  await t.rejects(value, /Board is disabled/);
});

t.test('a watch uses published values until they are older than 1.5 polling intervals', async (t) => {
  const { rogue, clock, readings } = await watchHeat(t);
  rogue.publishValues({ 'Top.Board.Heat': { value: 7n } });
  await clock.advance(2000);
  t.strictSame(
    readings.map(({ value }) => value),
    [0, 7, 7, 7, 0],
  );
  t.equal(rogue.listPaths('getVariableValue').length, 2);
  t.strictSame(rogue.listPaths('setPollInterval'), []);
});

t.test('a watch reads the hardware while PollEn is false', async (t) => {
  const { rogue, clock, readings } = await watchHeat(t);
  rogue.findNode('Top.PollEn').value = false;
  rogue.publishValues({ 'Top.Board.Heat': { value: 7n } });
  await clock.advance(500);
  t.strictSame(
    readings.map(({ value }) => value),
    [0, 0],
  );
});

t.test('values are stale with a reason while the server is down, and recover', async (t) => {
  const { rogue, clock, readings } = await watchHeat(t);
  rogue.publishValues({ 'Top.Board.Heat': { value: 7n } });
  rogue.stopServer();
  await clock.advance(500);
  t.strictSame([readings[1].value, readings[1].error.kind], [0, 'link-lost']);
  rogue.isUp = true;
  await clock.advance(500);
  t.strictSame([readings[2].value, readings[2].error], [0, undefined]);
});
