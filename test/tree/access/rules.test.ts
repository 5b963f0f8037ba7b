// The rules of register access, tested on a memory link.
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import {
  BusError,
  NoReplyError,
  VirtualClock,
  at,
  bool,
  choice,
  derived,
  device,
  int,
  pulse,
  strobe,
  times,
  uint,
} from 'scamp';
import { createMemoryLink } from '../../support/memory.ts';
import { forAll } from '../../support/seeded.ts';
import { captureError, openTree, readValues } from '../../support/trees.ts';

const board = device('', {
  Low: uint(0x00, '', { bits: 8 }),
  Mode: choice(0x00, '', { 0: 'Dark', 1: 'Lit' }, { bit: 8, bits: 2 }),
  Live: uint(0x00, '', { bit: 16, bits: 8, volatile: true }),
  First: strobe(0x04, '', { bit: 0 }),
  Second: strobe(0x04, '', { bit: 1 }),
  Sibling: bool(0x04, '', { bit: 2 }),
  Reset: pulse(0x08, ''),
  WriteOnlyA: uint(0x0c, '', { bits: 8, access: 'wo' }),
  WriteOnlyB: uint(0x0c, '', { bit: 8, bits: 8, access: 'wo' }),
  Status: uint(0x10, '', { access: 'ro' }),
  Other: uint(0x14, '', { access: 'ro' }),
  Sum: derived('', ['Status', 'Other'], (a, b) => a + b),
  Packed: uint(0x18, '', { bits: 4, length: 8 }),
  Fifo: uint(0x1c, '', { access: 'ro', effect: 'fifo' }),
  Latch: bool(0x20, '', { bit: 0, effect: 'write1ToClear' }),
  Enable: bool(0x20, '', { bit: 1 }),
  Lane: times(4, (lane) => at(0x100 * (lane + 1), device('', { Count: uint(0, '') }))),
});

async function createFixture(t, initial, options) {
  const link = createMemoryLink(initial);
  const clock = new VirtualClock();
  return { link, clock, root: await openTree(t, { board, link, clock, ...options }) };
}

t.test('opening accesses no register, and a write modifies the current hardware word', async (t) => {
  const { root, link } = await createFixture(t, { 0: 0x100 });
  t.strictSame(link.log, []);
  await root.Mode.get();
  link.words.set(0, 0x0007_0000);
  await root.Low.set(5);
  t.equal(link.words.get(0), 0x0007_0005);
});

t.test('a strobe fires once, and a latch is not cleared by a write to its word', async (t) => {
  const { root, link } = await createFixture(t, { 0x20: 1 });
  await root.First.exec();
  await root.Second.exec();
  await root.Sibling.set(true);
  await root.Enable.set(true);
  await root.Reset.exec();
  t.strictSame(link.getWrites(), [
    [4, 1],
    [4, 2],
    [4, 4],
    [0x20, 2],
    [8, 1],
    [8, 0],
  ]);
});

t.test('a read-back is compared, but not on volatile bits', async (t) => {
  const { root, link } = await createFixture(t);
  link.before = (op) => op === 'read' && link.words.set(0, 0x00ff_0003);
  await root.setAll({ Low: 3, Live: 1 });
  t.hasStrict(await captureError(root.Low.set(4)), { kind: 'mismatch', path: 'Low' });
});

t.test('a partial write of a write-only word requires the other bits to be known, and performs no read', async (t) => {
  const { root, link } = await createFixture(t);
  t.equal((await captureError(root.WriteOnlyA.set(1))).kind, 'refused');
  await root.setAll({ WriteOnlyA: 1, WriteOnlyB: 2 });
  await root.WriteOnlyA.set(3);
  t.strictSame(link.log, [
    ['write', 12, 0x201],
    ['write', 12, 0x203],
  ]);
});

t.test('a batch with one invalid value writes nothing, immediately or later', async (t) => {
  const { root, link } = await createFixture(t);
  const bad = [
    [{ Low: 256 }, /0 to 255|0xff/],
    [{ Low: 1.5 }, /Low/],
    [{ Low: NaN }, /Low/],
    [{ Mode: 2 }, /Dark.*Lit/],
    [{ Status: 1 }, /read-only/],
    [{ Lwo: 1 }, /"Low"/],
  ];
  for (const [assignment, message] of bad)
    t.match((await captureError(root.setAll(Object.assign({ Sibling: true }, assignment)))).message, message);
  await root.Lane[0].Count.set(1);
  t.strictSame(link.getWrites(), [[0x100, 1]]);
});

t.test('one element of a packed array changes only its bits', async (t) => {
  const { root, link } = await createFixture(t, { 0x18: 0x8765_4321 });
  await root.node('Packed[2]').set(15);
  t.equal(link.words.get(0x18), 0x8765_4f21);
});

t.test('a derived value comes from one read', async (t) => {
  const { root, link } = await createFixture(t, { 0x10: 2, 0x14: 3 });
  t.equal(await root.Sum.get(), 5);
  t.strictSame(link.getReads(), [[0x10, 2]]);
});

t.test('a bulk read skips FIFOs and unmapped words, and reports each failure', async (t) => {
  const { root, link } = await createFixture(t, { 0x400: 9 });
  await root.Lane[0].Count.get();
  link.before = (_, address) => {
    if (address >= 0x100 && address < 0x400) throw new BusError('DECERR');
  };
  const readings = await root.readAll();
  t.strictSame(
    readings.filter(({ error }) => error).map(({ node }) => node.path),
    ['Lane[0].Count', 'Lane[1].Count', 'Lane[2].Count'],
  );
  t.equal(readings.at(-1).value, 9);
  t.hasStrict(root.Lane[0].Count.last, { value: 0, error: { kind: 'bus' } });
  t.notOk(
    link
      .getReads()
      .some(([address, count]) =>
        [0x0c, 0x1c, 0x24].some((skipped) => skipped >= address && skipped < address + 4 * count),
      ),
  );
});

t.test('a FIFO is not read again after a timeout', async (t) => {
  const { root, link } = await createFixture(t, {}, { retries: 3 });
  link.before = () => Promise.reject(new NoReplyError('timeout'));
  await captureError(root.Fifo.get());
  t.equal(link.log.length, 1);
});

t.test('a wait reads the hardware, and fails with the last value', async (t) => {
  const { root, link, clock } = await createFixture(t);
  clock.after(5000, () => link.words.set(0x10, 7));
  t.equal(await root.Status.waitFor(7, { timeoutMs: 6000, periodMs: 1000 }), 7);
  t.match((await captureError(root.Status.waitFor(8, { timeoutMs: 50 }))).message, /last value was (0x)?7/);
});

t.test('only watched nodes are polled', async (t) => {
  const { root, link, clock } = await createFixture(t);
  const received = [];
  const cancel = root.Status.subscribe(({ value }) => received.push(value), { periodMs: 100 });
  clock.after(250, () => link.words.set(0x10, 1));
  await clock.sleep(450);
  cancel();
  await clock.sleep(1000);
  t.strictSame(received, [0, 1]);
  t.strictSame(link.getReads(), Array(5).fill([0x10, 1]));
});

t.test('concurrent writes to one word are all applied', async (t) => {
  const { root, link, clock } = await createFixture(t);
  link.before = () => clock.sleep(1);
  await Promise.all([root.Low.set(1), root.Mode.set('Lit'), root.Live.set(2)]);
  t.equal(link.words.get(0), 0x0002_0101);
});

t.test('read-only mode also rejects commands', async (t) => {
  const { root, link } = await createFixture(t, {}, { readOnly: true });
  for (const write of [root.Low.set(1), root.First.exec()]) t.equal((await captureError(write)).kind, 'refused');
  t.strictSame(link.getWrites(), []);
});

t.test('a field of any width and position changes its own bits and no others', async (t) => {
  await t.resolves(
    forAll(
      [
        fc.nat(40),
        fc.integer({ min: 2, max: 80 }),
        fc.boolean(),
        fc.bigInt(0n, 2n ** 80n),
        fc.bigInt(0n, 2n ** 128n - 1n),
      ],
      async (bit, bits, signed, any, noise) => {
        const splitWords = (all) => [0n, 1n, 2n, 3n].map((index) => Number(BigInt.asUintN(32, all >> (32n * index))));
        const link = createMemoryLink(Object.fromEntries(splitWords(noise).map((word, index) => [4 * index, word])));
        const neighbors = {
          Above: uint(0, '', { bit: bit + bits, bits: 128 - bit - bits }),
          ...(bit > 0 && { Below: uint(0, '', { bits: bit }) }),
        };
        const root = await openTree(t, {
          board: device('', { Field: (signed ? int : uint)(0, '', { bit, bits }), ...neighbors }),
          link,
        });
        const value = signed ? BigInt.asIntN(bits, any) : BigInt.asUintN(bits, any);
        await root.Field.set(value);
        const mask = ((1n << BigInt(bits)) - 1n) << BigInt(bit);
        assert.deepEqual([...link.words.values()], splitWords((noise & ~mask) | ((value << BigInt(bit)) & mask)));
        assert.equal(BigInt(await root.Field.get()), value);
      },
      200,
    ),
  );
});

t.test("the XPM's banks need an exclusive board, and each member keeps its own value", async (t) => {
  const shared = await openTree(t, { board: 'xpm', sim: true, exclusive: false });
  t.match((await captureError(shared.node('XPM.XpmApp.Group[1].L0Delay').get())).message, /exclusive/);
  const app = (await openTree(t, { board: 'xpm', sim: true })).XPM.XpmApp;
  await Promise.all([1, 2].map((group) => app.node(`Group[${group}].L0Delay`).set(10 * group)));
  t.strictSame(Object.values(await readValues(app, ['Group[1].L0Delay', 'Group[2].L0Delay'])), [10, 20]);
});
