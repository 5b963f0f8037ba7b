import t from 'tap';
import { Registers } from '../../../tree/emulation/registers.ts';
import { device } from '../../../tree/model/devices.ts';
import { bool, choice, counter, fixed, float, int, pulse, strobe, uint } from '../../../tree/model/fields.ts';

function createFixture(definition) {
  const registers = new Registers(device('', { Field: definition }));
  const writeWords = (...words: number[]) => words.forEach((word) => registers.write(0, Uint32Array.of(word)));
  return { registers, writeWords, field: registers.getBlock().getField('Field') };
}

for (const [name, definition, input, expected] of [
  ['an integer wraps', uint(0, '', { bits: 4 }), 17.9, 1],
  ['a negative integer keeps its sign', int(0, '', { bits: 4 }), -1, -1],
  ['a counter saturates', counter(0, '', { bits: 4, saturates: true }), 17, 15],
  ['a counter below its maximum is unchanged', counter(0, '', { bits: 4, saturates: true }), 14, 14],
  ['a wide counter saturates', counter(0, '', { bits: 64, saturates: true }), 2n ** 64n, 2n ** 64n - 1n],
  ['a boolean sets an integer', uint(0, '', { bits: 40 }), true, 1],
  ['a number sets a bool', bool(0, ''), 1, true],
  ['a label sets an enum', choice(0, '', { 2: 'On' }), 'On', 'On'],
  ['a code sets an enum', choice(0, '', { 2: 'On' }), 2, 'On'],
  ['a float keeps its fraction', float(0, ''), 1.5, 1.5],
  ['a fixed-point number keeps its fraction', fixed(0, '', { fraction: 1 }), 1.5, 1.5],
  ['an array with gaps is stored', uint(0, '', { length: 2, stride: 64 }), [1, 2], [1, 2]],
] as const) {
  t.test(`put: ${name}`, async (t) => {
    const { field } = createFixture(definition);
    field.put(input);
    t.strictSame(field.getValue(), expected);
  });
}

t.test('get returns the raw bits of an element, also across a word boundary', async (t) => {
  const { field } = createFixture(int(0, '', { bits: 12, length: 3 }));
  field.put([1, 2, -1]);
  t.strictSame(
    [0, 1, 2].map((index) => field.get(index)),
    [1, 2, 0xfff],
  );
});

t.test('setValueProvider computes each word of a bus read, and does not store it', async (t) => {
  const { registers, field } = createFixture(uint(0, '', { bits: 64 }));
  field.setValueProvider(() => 0x2_0000_0001n);
  t.strictSame(registers.read(0, 2), Uint32Array.of(1, 2));
  t.equal(field.get(), 0);
});

for (const [method, definition, expected] of [
  ['onWrite', bool(0, '', { bit: 4 }), [1, 1, 0]],
  ['onChange', bool(0, '', { bit: 4 }), [1, 0]],
  ['onFire', strobe(0, '', { bit: 4 }), [1, 1]],
  ['onFire', pulse(0, '', { bit: 4 }), [1]],
  ['onFire', strobe(0, '', { bit: 4, effect: 'anyWrite' }), [1, 1, 0]],
] as const) {
  t.test(
    `${method} of a ${definition.effect ?? 'setting'} reports ${expected.join()} for the writes 1,1,0`,
    async (t) => {
      const { field, writeWords } = createFixture(definition);
      const writtenValues: number[] = [];
      field[method]((written) => writtenValues.push(written));
      writeWords(0x10, 0x10, 0);
      t.strictSame(writtenValues, expected);
    },
  );
}

t.test('a stuck bit overrides writes until the fault is canceled', async (t) => {
  const { registers, field, writeWords } = createFixture(uint(0, '', { bit: 4, bits: 4 }));
  const cancelFault = field.forceBits(0, 1);
  field.forceBits(1, 0);
  writeWords(0x60);
  t.equal(registers.read(0, 1)[0], 0x50);
  cancelFault();
  writeWords(0x60);
  t.equal(field.get(), 4);
});
