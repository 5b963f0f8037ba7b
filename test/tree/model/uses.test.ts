import t from 'tap';
import { device } from '../../../tree/model/devices.ts';
import { RO, uint } from '../../../tree/model/fields.ts';
import { command } from '../../../tree/model/software.ts';
import { checkArgument } from '../../../tree/model/uses.ts';
import { openMemoryBoard } from '../../support/memory-board.ts';

const ARGUMENT = { type: 'uint', description: 'Lane index' } as const;
const { root } = await openMemoryBoard(t, {
  Gain: uint(0, '', { bits: 8 }),
  Fifo: uint(4, '', { ...RO, effect: 'fifo' }),
  Absent: device('', { Trim: uint(8, '') }, { unavailable: () => 'Not built.' }),
  Reset: command('', () => {}),
});

for (const [path, method, expected] of [
  ['Absent', 'exec', /is a device: specify one of its commands/],
  ['Absent', 'get', /is a device: specify one of its values/],
  ['Reset', 'get', /is a command/],
  ['Gain', 'exec', /is a value, not a command/],
  ['Fifo', 'set', /is read-only/],
] as const) {
  t.test(`${method} of ${path} is a usage error`, (t) => t.rejects(root.node(path)[method](), expected));
}

t.test('an argument is converted, and is required unless it is optional', async (t) => {
  const checkInput = (argument, input) => checkArgument({ path: 'Reset', info: { argument } }, input);
  t.equal(checkInput(ARGUMENT, '0x10'), 16);
  t.equal(checkInput({ ...ARGUMENT, optional: true }, undefined), undefined);
  t.equal(checkInput(undefined, undefined), undefined);
  t.throws(() => checkInput(ARGUMENT, undefined), /requires an argument: Lane index/);
  t.throws(() => checkInput(undefined, 1), /takes no argument/);
});

t.test('a pattern without a usable match reports the reason', async (t) => {
  t.throws(() => root.select(['Res*']), /matches no node that can be read/);
  t.throws(() => root.select(['Fi*']), /such as Fifo\. Wildcards skip/);
  t.throws(() => root.select(['*.Trim']), /such as Absent\.Trim\. Not built\./);
});

t.test('a batch with an invalid path also reports its invalid values', async (t) => {
  await t.rejects(
    root.setAll({ Missing: 1, 'G*': 256 }),
    /^Root has no "Missing".*\nGain must be .*\nNothing was written\.$/,
  );
  await t.rejects(root.setAll({ Missing: 1 }), { kind: 'input' });
  await t.rejects(root.setAll({ Missing: 1, Gain: 1 }), { kind: 'several' });
});
