import t from 'tap';
import { checkInputs } from '../../../../../tree/server/rogue/client/writer.ts';
import { attachToMock, captureError } from './mock-rogue.ts';

t.test('every invalid input of a batch is listed', async (t) => {
  const { Board } = (await attachToMock(t)).root;
  t.throws(
    () =>
      checkInputs([
        [Board.Status, 1],
        [Board.Scratch, 256],
        [Board.Table, [1, 2]],
      ]),
    {
      message:
        'Board.Status is read-only.\nBoard.Scratch must be an integer from 0 to 255; received 256.\nNothing was written.',
    },
  );
});

for (const [title, assignments] of [
  ['an unknown path', { 'Board.Unknown': 1 }],
  ['a read-only variable', { 'Board.Status': 1 }],
  ['a disabled device', { 'Spare.Scratch': 1 }],
  ['a disabled ancestor', { 'Spare.Inner.enable': true, 'Spare.Inner.Gain': 1 }],
  ['a device that the batch disables', { 'Board.enable': false, 'Board.Table': [1, 1] }],
  ['a device that the batch enables too late', { 'Spare.Scratch': 1, 'Spare.enable': true }],
  ['text that Rogue cannot parse', { 'Board.Options': '{' }],
]) {
  t.test(`a batch with ${title} writes nothing`, async (t) => {
    const { root, rogue } = await attachToMock(t);
    rogue.findNode('Top.Board.Options').errors = { parseDisp: 'invalid syntax' };
    await t.rejects(root.setAll({ 'Board.Scratch': 1, ...assignments }), /Nothing was written/);
    t.strictSame([...rogue.listPaths('set'), ...rogue.listPaths('setDisp')], []);
  });
}

t.test('a batch may enable a device and then write below it', async (t) => {
  const { root, rogue } = await attachToMock(t);
  await root.setAll({ 'Spare.enable': true, 'Spare.Inner.Gain': 3, 'Board.Table[1]': 9 });
  t.equal(rogue.findNode('Top.Spare.Inner.Gain').value, 3n);
  t.strictSame(rogue.findNode('Top.Board.Table').value, [1n, 9n]);
});

t.test('no write follows a failed write', async (t) => {
  const { root, rogue } = await attachToMock(t);
  rogue.findNode('Top.Board.Scratch').errors = { set: 'verify error' };
  await t.rejects(
    root.setAll({ PollEn: false, 'Board.Scratch': 1, 'Board.Table': [3, 4] }),
    /verify error\n1 of 3 values/,
  );
  t.strictSame(rogue.listPaths('set'), ['Top.PollEn', 'Top.Board.Scratch']);
});

t.test('a write that times out has an unknown outcome, and is sent once', async (t) => {
  const { root, rogue, clock } = await attachToMock(t);
  rogue.blockedAttribute = 'set';
  const failure = captureError(root.Board.Scratch.set(1));
  await clock.advance(3000);
  rogue.resumeRequests();
  await clock.advance(3000);
  t.match((await failure).message, /may or may not take effect/);
  t.equal(rogue.listPaths('set').length, 1);
});
