import t, { type Test } from 'tap';
import { Claim } from '../../../tree/access/claim.ts';
import { at, device, times } from '../../../tree/model/devices.ts';
import { strobe, uint } from '../../../tree/model/fields.ts';
import { HARMLESS, type PendingWrite, inLane } from '../../../tree/model/resources.ts';
import { command, local } from '../../../tree/model/software.ts';
import { openMemoryBoard } from '../../support/memory-board.ts';
import { createMemoryLink } from '../../support/memory.ts';

async function createFixture(t: Test) {
  const pendingWrites: PendingWrite[] = [];
  const resources = (write: PendingWrite) => {
    pendingWrites.push(write);
    return write.changedBits & 0x80 ? ['lane 0'] : [];
  };
  const nodes = {
    Shared: uint(0, ''),
    Scratch: uint(4, '', HARMLESS),
    Lane: times(2, (lane) => at(0x100 + 4 * lane, device('', { Gain: uint(0, ''), Note: local('', 0) }), inLane(lane))),
    Mask: uint(8, '', { resources }),
    Trigger: uint(8, '', { resources, effect: 'strobe', bit: 16, bits: 8 }),
    Selector: uint(0xc, '', HARMLESS),
    Banked: uint(0x10, '', { selector: 'Selector', resources }),
    Member: at(0x20, device('', { Rate: uint(0, '', { resources }) }), { bank: { selector: 'Selector', index: 3 } }),
    Reset: strobe(0x14, ''),
    Restart: command('', () => {}, inLane(0)),
    Report: command('', () => {}),
  };
  const link = createMemoryLink({ 8: 0x1_0081 });
  const { root, board } = await openMemoryBoard(t, nodes, { link, exclusive: true });
  const claim = new Claim({}, () => 'run 1');
  t.teardown(() => claim.release());
  await claim.add([{ path: '', board: board.getKeys(), shared: ['lane 0'] }]);
  return { root, link, pendingWrites };
}

for (const [path, value, isAllowed] of [
  ['Shared', 1, false],
  ['Scratch', 1, true],
  ['Lane[0].Gain', 1, false],
  ['Lane[1].Gain', 1, true],
  ['Lane[0].Note', 1, false],
  ['Lane[1].Note', 1, true],
  ['Mask', 0x01, false],
  ['Mask', 0x80, true],
] as const) {
  t.test(`${path}=${value} is ${isAllowed ? 'allowed' : 'rejected'} while lane 0 is claimed`, async (t) => {
    const { root, link } = await createFixture(t);
    const results = await Promise.allSettled([root.setAll({ Scratch: 1, [path]: value }), root.node(path).set(value)]);
    t.strictSame(
      results.map(({ status }) => status === 'fulfilled'),
      [isAllowed, isAllowed],
    );
    t.equal(link.getWrites().length > 0, isAllowed);
  });
}

t.test('a command is rejected if it is a register write or declares a claimed resource', async (t) => {
  const { root } = await createFixture(t);
  await t.rejects(root.Reset.exec(), /the board is in use by run 1/);
  await t.rejects(root.Restart.exec(), /lane 0 is in use by run 1/);
  await t.resolves(root.Report.exec());
});

t.test('changedBits of a strobe are the written bits', async (t) => {
  const { root, pendingWrites } = await createFixture(t);
  await root.Trigger.set(1);
  t.strictSame(pendingWrites, [{ value: 1, changedBits: 1, bankIndex: 0 }]);
});

t.test("bankIndex is the member's index, or the selector's value at that point of the batch", async (t) => {
  const { root, pendingWrites } = await createFixture(t);
  await root.Member.Rate.set(1);
  await root.setAll({ Selector: 2, Banked: 1 });
  t.strictSame(
    pendingWrites.map(({ bankIndex }) => bankIndex),
    [3, 2, 2],
  );
});
