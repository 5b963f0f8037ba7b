import t from 'tap';
import { AxiResponse } from '../../../tree/base/errors.ts';
import { Registers } from '../../../tree/emulation/registers.ts';
import { at, device, times } from '../../../tree/model/devices.ts';
import { RO, bool, strobe, uint } from '../../../tree/model/fields.ts';

const Address = {
  setting: 0,
  status: 4,
  latches: 8,
  count: 0xc,
  selector: 0x10,
  banked: 0x14,
  unmapped: 0x20,
  member: 0x40,
  memory: 0x1000,
};
const DECERR = { kind: 'bus', axiResponse: AxiResponse.DECERR };
const MAP = device('', {
  Setting: uint(Address.setting, '', { bits: 8, reset: 5 }),
  Start: strobe(Address.setting, '', { bit: 8 }),
  Status: uint(Address.status, '', RO),
  High: bool(Address.latches, '', { bit: 0, effect: 'write1ToClear', reset: 1 }),
  Low: bool(Address.latches, '', { bit: 1, effect: 'write0ToClear', reset: 1 }),
  Count: uint(Address.count, '', { ...RO, effect: 'clearOnRead', reset: 9 }),
  Selector: uint(Address.selector, ''),
  Banked: uint(Address.banked, '', { bits: 8, selector: 'Selector', reset: 7 }),
  Shared: uint(Address.banked, '', { bit: 8, bits: 8 }),
  Member: times(2, (index) =>
    at(Address.member, device('', { Inner: device('', { Rate: uint(0, '') }) }), {
      bank: { selector: 'Selector', index },
    }),
  ),
  Memory: uint(Address.memory, '', { length: 1024 }),
});

function createFixture(options?) {
  const registers = new Registers(MAP, options);
  return {
    registers,
    readWord: (address: number) => registers.read(address, 1)[0],
    writeWord: (address: number, word: number) => registers.write(address, Uint32Array.of(word)),
  };
}

t.test('a word stores only its settings, and powerUp restores the reset value', async (t) => {
  const { registers, readWord, writeWord } = createFixture();
  t.equal(readWord(Address.setting), 5);
  writeWord(Address.setting, 0xffff);
  t.equal(readWord(Address.setting), 0xff);
  registers.powerUp();
  t.equal(readWord(Address.setting), 5);
});

for (const [written, expected] of [
  [0b10, 0b11],
  [0b11, 0b10],
  [0b00, 0b01],
]) {
  t.test(`writing ${written} to the latches leaves ${expected}`, async (t) => {
    const { readWord, writeWord } = createFixture();
    writeWord(Address.latches, written);
    t.equal(readWord(Address.latches), expected);
  });
}

t.test('a clearOnRead field is 0 after one read', async (t) => {
  const { readWord } = createFixture();
  t.strictSame([readWord(Address.count), readWord(Address.count)], [9, 0]);
});

t.test('an unmapped access or a write to a read-only word is DECERR', async (t) => {
  const { readWord, writeWord } = createFixture();
  t.throws(() => readWord(Address.unmapped), { ...DECERR, message: /unmapped/ });
  t.throws(() => writeWord(Address.status, 1), { ...DECERR, message: /read-only/ });
});

t.test('with hidesErrors, an unmapped word reads 0 and ignores writes', async (t) => {
  const { readWord, writeWord } = createFixture({ hidesErrors: true });
  writeWord(Address.unmapped, 1);
  t.equal(readWord(Address.unmapped), 0);
});

t.test('a window repeats its registers, and acknowledges only addresses inside it', async (t) => {
  const { registers, readWord } = createFixture();
  registers.getBlock('Member[0]').addWindow(0x20, { repeatsEvery: 0x10, acknowledgesAll: true });
  registers.getBlock('Member[0].Inner').put('Rate', 3);
  t.strictSame(
    [0x10, 0x1c].map((offset) => readWord(Address.member + offset)),
    [3, 0],
  );
  for (const offset of [-4, 0x20]) t.throws(() => readWord(Address.member + offset), DECERR);
});

t.test('each bank member has its own copy of the banked bits only', async (t) => {
  const { registers, readWord, writeWord } = createFixture();
  writeWord(Address.banked, 0x0201);
  writeWord(Address.selector, 1);
  t.equal(readWord(Address.banked), 0x0207);
  t.equal(registers.getBlock().getField('Banked', 0).get(), 1);
  registers.powerUp();
  t.equal(readWord(Address.banked), 7);
});

t.test("a bank member's callbacks run only while it is selected", async (t) => {
  const { registers, readWord, writeWord } = createFixture();
  const writtenValues: number[] = [];
  const block = registers.getBlock('Member[1].Inner');
  block.onWrite('Rate', (written) => writtenValues.push(written));
  block.setValueProvider('Rate', () => 99);
  writeWord(Address.member, 3);
  t.equal(readWord(Address.member), 3);
  writeWord(Address.selector, 1);
  writeWord(Address.member, 4);
  t.equal(readWord(Address.member), 99);
  t.strictSame(writtenValues, [4]);
});

t.test('a memory stores a block of words', async (t) => {
  const { registers } = createFixture();
  registers.write(Address.memory + 8, Uint32Array.of(1, 2));
  t.strictSame(registers.read(Address.memory + 4, 3), Uint32Array.of(0, 1, 2));
});

t.test('an injected address fault lasts until it is canceled', async (t) => {
  const { registers, readWord } = createFixture();
  const cancelAlias = registers.aliasAddress(Address.status, Address.setting);
  t.equal(readWord(Address.status), 5);
  cancelAlias();
  t.equal(readWord(Address.status), 0);
  registers.unmapAddress(Address.status);
  t.throws(() => readWord(Address.status), DECERR);
});

t.test('a field that a model adds before the first access overrides the reset value in the map', async (t) => {
  const registers = new Registers(MAP);
  registers.getBlock().add(uint(Address.setting, '', { bits: 8, reset: 9 }));
  t.equal(registers.read(Address.setting, 1)[0] & 0xff, 9);
});
