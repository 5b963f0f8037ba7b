import t from 'tap';
import { BusError, InputError } from '../../../tree/base/errors.ts';
import { uint } from '../../../tree/model/fields.ts';
import { derived, local } from '../../../tree/model/software.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';
import { createMemoryLink } from '../../support/memory.ts';

const rejectNegative = (value: number): void => {
  if (value < 0) throw new InputError('The value must not be negative.');
};
const NODES = {
  Low: uint(0, '', { bits: 8 }),
  High: uint(0, '', { bit: 8, bits: 8 }),
  Second: uint(4, ''),
  Third: uint(8, ''),
  Level: uint(0xc, '', { effect: 'level' }),
  Live: uint(0x10, '', { volatile: true }),
  UnreadableLow: uint(0x20, '', { bits: 8, access: 'wo' }),
  UnreadableHigh: uint(0x20, '', { bit: 8, bits: 8, access: 'wo' }),
  Banked: uint(0x24, '', { selector: 'Second' }),
  Doubled: derived('', ['Second'], (value) => 2 * value, { write: (value) => ({ Second: value / 2 }) }),
  Note: local('', 0, { validate: rejectNegative }),
};

for (const [name, assignments, expected] of [
  [
    'adjacent words share a write of at most maxWords',
    [
      ['Low', 1],
      ['High', 2],
      ['Second', 3],
      ['Third', 4],
    ],
    [
      [0, 0x0201, 3],
      [8, 4],
    ],
  ],
  [
    'descending words keep their order',
    [
      ['Third', 1],
      ['Second', 2],
    ],
    [
      [8, 1],
      [4, 2],
    ],
  ],
  [
    'a repeated field is written twice',
    [
      ['Low', 1],
      ['Low', 2],
    ],
    [
      [0, 1],
      [0, 2],
    ],
  ],
  [
    'a revisited word keeps its earlier bits',
    [
      ['Low', 1],
      ['Third', 3],
      ['High', 2],
    ],
    [
      [0, 1],
      [8, 3],
      [0, 0x0201],
    ],
  ],
  [
    'a field with an effect is written separately',
    [
      ['Third', 1],
      ['Level', 2],
    ],
    [
      [8, 1],
      [0xc, 2],
    ],
  ],
  [
    'a write-only word is known after its first write',
    [
      ['UnreadableLow', 1],
      ['UnreadableHigh', 2],
      ['UnreadableLow', 3],
    ],
    [
      [0x20, 0x0201],
      [0x20, 0x0203],
    ],
  ],
  ['a derived value writes its inputs', [['Doubled', 6]], [[4, 3]]],
] as const) {
  t.test(name, async (t) => {
    const { root, link } = await openMemoryBoard(t, NODES, { link: createMemoryLink({}, { maxWords: 2 }) });
    await root.setAll(assignments);
    t.strictSame(link.getWrites(), expected);
  });
}

for (const [firstPath, secondPath] of [
  ['Level', 'Third'],
  ['Third', 'Live'],
  ['Third', 'Banked'],
]) {
  t.test(`${firstPath} is read back before ${secondPath} is written`, async (t) => {
    const { root, link } = await openMemoryBoard(t, NODES, { exclusive: true });
    await root.setAll({ [firstPath]: 1, [secondPath]: 1 });
    t.strictSame(
      link.log.slice(0, 3).map(([op]) => op),
      ['write', 'read', 'write'],
    );
  });
}

t.test('a dry run validates, but neither writes nor requires write access', async (t) => {
  const { root, link } = await openMemoryBoard(t, NODES, { readOnly: true });
  await root.setAll({ Low: 1, Note: 1 }, { dryRun: true });
  t.strictSame([link.log, await root.Note.get()], [[], 0]);
  await t.rejects(root.setAll({ UnreadableLow: 1 }, { dryRun: true }), { kind: 'refused' });
});

t.test('a batch that fails validation or the access check stores nothing', async (t) => {
  const { root } = await openMemoryBoard(t, NODES, { readOnly: true });
  await t.rejects(root.setAll({ Low: 256, Note: -1 }), /^Low must .*\nNote: The value must .*\nNothing was written\.$/);
  await t.rejects(root.setAll({ Note: 1, Low: 1 }), /read-only\.\nNothing was written\.$/);
  t.equal(await root.Note.get(), 0);
});

t.test('a failed batch reports the number of written values', async (t) => {
  const { root, link } = await openMemoryBoard(t, NODES);
  injectFailure(link, new BusError(''), (_, address) => address === 8);
  await t.rejects(root.setAll({ Note: 1, Level: 1, Second: 1, Low: 1, Third: 1 }), { outcome: /^4 of 5 values/ });
  await t.rejects(root.setAll({ Third: 1 }), { kind: 'bus', path: 'Third' });
  t.equal(root.Third.last.error.kind, 'bus');
});

t.test('a failed initial read prevents the write', async (t) => {
  const { root, link } = await openMemoryBoard(t, NODES);
  injectFailure(link, new BusError(''), (op) => op === 'read');
  await t.rejects(root.setAll({ Low: 1, Second: 1 }), { outcome: /^0 of 2 values/ });
  t.strictSame(link.getWrites(), []);
});

t.test('the values of each completed bus write count as written', async (t) => {
  const { root, link } = await openMemoryBoard(t, NODES, { link: createMemoryLink({}, { maxWords: 2 }) });
  injectFailure(link, new BusError(''), (_, address) => address === 8);
  await t.rejects(root.setAll({ Low: 1, Second: 1, Third: 1 }), { outcome: /^2 of 3 values/ });
});
