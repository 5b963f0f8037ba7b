import t from 'tap';
import { Claim } from '../../../tree/access/claim.ts';
import { RawWrite } from '../../../tree/access/raw-write.ts';
import { BusError, NoReplyError, RefusedError } from '../../../tree/base/errors.ts';
import { runWithConfirmer } from '../../../tree/model/confirmation.ts';
import { HARMLESS, at, device, inLane, posted, strobe, uint } from '../../../tree/model/index.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';

const WRITE_ONLY = { access: 'wo', bits: 16, reset: 0 };
const NODES = {
  Scratch: uint(0x0, '', HARMLESS),
  Gain: uint(0x4, '', inLane(1)),
  Low: uint(0x8, '', WRITE_ONLY),
  High: uint(0x8, '', { ...WRITE_ONLY, bit: 16 }),
  Reset: strobe(0xc, '', { confirm: 'The position is lost.' }),
  Reboot: posted(0x10, ''),
  Selector: uint(0x20, ''),
  Member: at(0x24, device('', { Low: uint(0, '', WRITE_ONLY), High: uint(0, '', { ...WRITE_ONLY, bit: 16 }) }), {
    bank: { selector: 'Selector', index: 0 },
  }),
  Banked: uint(0x28, '', { selector: 'Selector' }),
};
const UNMAPPED = 0x100;

async function openBoard(t, options = {}) {
  const fixture = await openMemoryBoard(t, NODES, options);
  return { ...fixture, writeWords: (address, ...words) => new RawWrite(fixture.root, address, words).execute() };
}

t.test('the words are one write, with no initial read; mapped settings are read back', async (t) => {
  const entries = [];
  const { writeWords } = await openBoard(t, { trace: (entry) => entries.push(entry) });
  await writeWords(4, 1, 2);
  await writeWords(UNMAPPED, 3);
  t.strictSame(
    entries.map(({ op, addr, data, at: label }) => [op, Number(addr), data.map(Number), label]),
    [
      ['write', 4, [1, 2], 'poke'],
      ['verify', 4, [1], 'poke'],
      ['write', UNMAPPED, [3], 'poke'],
    ],
  );
});

t.test('a setting that reads back a different value is a mismatch', async (t) => {
  const { link, writeWords } = await openBoard(t);
  link.before = (op) => op === 'read' && link.words.set(4, 0);
  await t.rejects(writeWords(4, 1), { kind: 'mismatch', path: 'Gain' });
});

t.test('read-only mode rejects the write before any prompt', async (t) => {
  const { link, writeWords } = await openBoard(t, { readOnly: true });
  const failOnPrompt = async () => t.fail('prompted');
  await t.rejects(
    runWithConfirmer(failOnPrompt, [], () => writeWords(0xc, 1)),
    { kind: 'refused', address: 0xc },
  );
  t.strictSame(link.log, []);
});

t.test('a different image rejects the write, unless force is set', async (t) => {
  const identity = { inputs: [], judge: () => ({ wrongImage: 'Another image.' }) };
  const checked = await openBoard(t, { identity });
  await t.rejects(checked.writeWords(UNMAPPED, 1), { message: /Another image.*--force/ });
  t.strictSame(checked.link.getWrites(), []);
  const forced = await openBoard(t, { identity, force: true });
  await forced.writeWords(UNMAPPED, 1);
  t.strictSame(forced.link.getWrites(), [[UNMAPPED, 1]]);
});

t.test('a declined confirmation of the last word prevents the write of the first', async (t) => {
  const { link, writeWords } = await openBoard(t);
  const declineRequest = ({ path, loss }) => Promise.reject(new RefusedError(`${path}: ${loss}`));
  await t.rejects(
    runWithConfirmer(declineRequest, [], () => writeWords(8, 0, 1)),
    { message: /Reset: The position/ },
  );
  t.strictSame(link.log, []);
  await runWithConfirmer(declineRequest, [], () => writeWords(8, 5));
  t.strictSame(link.getWrites(), [[8, 5]]);
});

t.test('a write hook runs before the write, unless its trigger is written inactive', async (t) => {
  const calls = [];
  const recordCall = (_context, { value }) => calls.push([value, link.getWrites().length]);
  const { link, writeWords } = await openBoard(t, {
    deviceOptions: { beforeWrite: { High: recordCall, Reset: recordCall } },
  });
  await writeWords(8, 0x7_0000, 0);
  await writeWords(0xc, 1);
  t.strictSame(calls, [
    [7, 0],
    [1, 1],
  ]);
});

t.test('a later write of a write-only field keeps the poked bits', async (t) => {
  const { root, link, writeWords } = await openBoard(t);
  await writeWords(8, 0xabcd_0001);
  await root.Low.set(2);
  t.equal(link.words.get(8), 0xabcd_0002);
});

t.test('a timeout makes the shadow word unknown; an error response leaves it valid', async (t) => {
  const { root, link, writeWords } = await openBoard(t);
  injectFailure(link, new BusError('SLVERR'));
  await t.rejects(writeWords(8, 1), { kind: 'bus', address: 8 });
  await t.resolves(root.setAll({ Low: 1 }, { dryRun: true }));
  injectFailure(link, new NoReplyError('No reply.'));
  await t.rejects(writeWords(8, 1), { kind: 'no-reply' });
  await t.rejects(root.setAll({ Low: 1 }, { dryRun: true }), { message: /are not known/ });
});

t.test("a banked word requires exclusive access, and makes each member's shadow word unknown", async (t) => {
  await t.rejects((await openBoard(t)).writeWords(0x24, 1), { kind: 'unavailable', message: /--exclusive/ });
  const { root, writeWords } = await openBoard(t, { exclusive: true });
  await writeWords(0x24, 1);
  await t.rejects(root.Member.Low.set(1), { message: /are not known/ });
});

t.test('a banked field with a write hook is rejected', async (t) => {
  const { writeWords } = await openBoard(t, { exclusive: true, deviceOptions: { beforeWrite: { Banked() {} } } });
  await t.rejects(writeWords(0x28, 1), { kind: 'input', message: /Banked is banked and has a write hook/ });
});

t.test('a posted command is written without a reply, and only separately', async (t) => {
  const { link, writeWords } = await openBoard(t);
  await t.rejects(writeWords(0xc, 0, 1), { kind: 'input', message: /trigger Reboot/ });
  await writeWords(0x10, 1);
  t.strictSame(link.log, [['post', 0x10, 1]]);
});

t.test('while a run claims any part of the board, only harmless words are written', async (t) => {
  const { board, link, writeWords } = await openBoard(t);
  const claim = new Claim({}, () => 'run 1');
  t.teardown(() => claim.release());
  await claim.add([{ path: '', board: board.getKeys(), shared: ['lane 0'] }]);
  for (const write of [
    [UNMAPPED, 1],
    [4, 1],
    [0, 1, 1],
  ])
    await t.rejects(writeWords(...write), { message: /in use by run 1/ });
  await writeWords(0, 9);
  t.strictSame(link.getWrites(), [[0, 9]]);
});

t.test('a poke takes effect in call order with field writes', async (t) => {
  const { root, link, writeWords } = await openBoard(t);
  link.before = () => Promise.resolve();
  await Promise.all([root.Gain.set(1), writeWords(4, 2), root.Gain.set(3)]);
  t.strictSame(link.getWrites(), [
    [4, 1],
    [4, 2],
    [4, 3],
  ]);
});
