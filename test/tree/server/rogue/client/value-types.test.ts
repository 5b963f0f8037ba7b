import t from 'tap';
import { createRogueType } from '../../../../../tree/server/rogue/client/value-types.ts';
import { createRegister, createVariable, toMap } from './mock-rogue.ts';

const getValueType = (properties) => JSON.parse(JSON.stringify(createRogueType(toMap(properties)).valueType));

for (const [options, expected] of [
  [
    { typeStr: 'UInt96', valueBits: 96n, maximum: 2n ** 96n - 1n },
    { type: 'uint', bits: 96, format: 'x' },
  ],
  [
    { typeStr: 'IntBE8', disp: '{}', minimum: -3n, maximum: 300n },
    { type: 'int', bits: 8, format: 'd', min: -3 },
  ],
  [
    { disp: '{:#010x}', maximum: 9n, units: 'ms' },
    { type: 'uint', bits: 8, format: '010x', max: 9, units: 'ms' },
  ],
  [{ disp: '{:02x}' }, { type: 'uint', bits: 8, format: '04x' }],
  [
    { typeStr: 'Double64', valueBits: 64n, disp: '{:1.3f}' },
    { type: 'float', bits: 64, format: '.3f' },
  ],
  [
    { typeStr: 'BFloat16', valueBits: 16n },
    { type: 'float', bits: 16, encoding: 'bfloat16' },
  ],
  [{ typeStr: 'UFixed_8_4' }, { type: 'fixed', bits: 8, fraction: 4, signed: false }],
  [
    { typeStr: 'String(8)', valueBits: 64n },
    { type: 'string', bits: 56 },
  ],
  [{ typeStr: 'int32(4,)' }, { type: 'int', bits: 8, length: 4, format: 'x' }],
  [
    {
      enum: new Map([
        [0n, 'Off'],
        [3n, 'On'],
      ]),
    },
    { type: 'enum', enum: { 0: 'Off', 3: 'On' } },
  ],
]) {
  t.test(`a register has the type ${JSON.stringify(expected)}`, async (t) => {
    t.strictSame(getValueType(createRegister(options)), expected);
  });
}

t.test("a software array has numpy's type code", async (t) => {
  t.equal(createRogueType(toMap(createVariable([], 'float32(3,)'))).dtype, 'f4');
  t.equal(createRogueType(toMap(createVariable([], 'bool(3,)'))).dtype, 'b1');
});

for (const typeName of ['dict', 'complex128(3,)', 'uint8(2, 2)']) {
  t.test(`${typeName} is opaque`, async (t) => {
    t.equal(createRogueType(toMap(createVariable(null, typeName))).isOpaque, true);
  });
}
