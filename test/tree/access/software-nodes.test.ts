import t from 'tap';
import { BusError, InputError } from '../../../tree/base/errors.ts';
import { device } from '../../../tree/model/devices.ts';
import { uint } from '../../../tree/model/fields.ts';
import { command, derived, local, variable } from '../../../tree/model/software.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';

const throwInputError = (location?): never => {
  throw new InputError('Invalid.', location);
};

t.test('a variable that several nodes use is read once', async (t) => {
  let readCount = 0;
  const { root } = await openMemoryBoard(t, {
    Count: variable('', { type: 'uint', get: () => ++readCount }),
    Doubled: derived('', ['Count'], (count) => 2 * count),
    Sum: derived('', ['Count', 'Doubled'], (count, doubled) => count + doubled),
  });
  t.strictSame(
    (await root.readAll(['Sum', 'Count'])).map(({ value }) => value),
    [3, 1],
  );
});

t.test('a derived value fails with its input', async (t) => {
  const { root, link } = await openMemoryBoard(t, { Raw: uint(4, ''), Scaled: derived('', ['Raw'], Number) });
  injectFailure(link, new BusError(''));
  await t.rejects(root.Scaled.get(), { kind: 'bus', path: 'Scaled', address: 4 });
});

t.test("a derived value inherits its inputs' availability, and their confirmation if it is writable", async (t) => {
  const { root } = await openMemoryBoard(t, {
    Raw: uint(0, '', { confirm: 'Data is lost.' }),
    Absent: device('', { Raw: uint(4, '') }, { indirect: true, unavailable: () => 'Not built.' }),
    ReadOnly: derived('', ['Raw'], Number),
    Writable: derived('', ['Raw', 'Absent.Raw'], Number, { write: () => ({}), config: true }),
  });
  t.hasStrict(root.ReadOnly.info, {
    access: 'ro',
    config: false,
    confirm: undefined,
    indirect: undefined,
    viaProxy: undefined,
  });
  t.hasStrict(root.Writable.info, { access: 'rw', config: true, confirm: 'Data is lost.', indirect: true });
  await t.rejects(root.Writable.get(), { kind: 'unavailable', reason: 'Not built.' });
});

t.test("a callback's error gets the node's path, unless a getter's error has one", async (t) => {
  const { root } = await openMemoryBoard(t, {
    Unlocated: variable('', { type: 'uint', get: () => throwInputError() }),
    Located: variable('', { type: 'uint', get: () => throwInputError({ path: 'Other' }) }),
    Scaled: derived('', [], Number, { write: () => throwInputError() }),
  });
  await t.rejects(root.Unlocated.get(), { path: 'Unlocated' });
  await t.rejects(root.Located.get(), { path: 'Other' });
  await t.rejects(root.Scaled.set(1), { path: 'Scaled' });
});

t.test('a setter may write registers, and its failure keeps the old value', async (t) => {
  const { root, link } = await openMemoryBoard(t, {
    Raw: uint(0, ''),
    Gain: local('', 0, { set: ({ set }, value) => set('Raw', value) }),
  });
  await root.Gain.set(5);
  await t.rejects(root.Gain.set(-1), { kind: 'input' });
  t.strictSame([link.words.get(0), await root.Gain.get()], [5, 5]);
});

t.test("a command's context traces sleeps, and resolves the board of a device", async (t) => {
  const entries: object[] = [];
  const run = async ({ sleep, boardOf, device: root, board }) => {
    await sleep(250);
    return boardOf(root) === board && boardOf(root.Run) === undefined;
  };
  const { root } = await openMemoryBoard(t, { Run: command('', run) }, { trace: (entry) => entries.push(entry) });
  t.equal(await root.Run.exec(), true);
  t.strictSame(entries, [{ op: 'sleep', seconds: 0.25 }]);
});
