import t from 'tap';
import { coerce } from '../../../tree/model/coerce.ts';
import { FLOAT_FORMATS, decodeFloat, encodeFloat } from '../../../tree/model/float-encodings.ts';
import { device, fixed, float, uint } from '../../../tree/model/index.ts';

const listCodes = (count) => Array.from({ length: count }, (_, code) => code);

t.test('every float16 decodes as a Float16Array does', async (t) => {
  const expected = new Float16Array(Uint16Array.from(listCodes(65_536)).buffer);
  t.strictSame(
    listCodes(65_536).filter((code) => !Object.is(decodeFloat('float16', code), expected[code])),
    [],
  );
});

for (const [encoding, codeCount, step = 1] of [
  ['float16', 65_536],
  ['bfloat16', 65_536],
  ['tensorFloat32', 2 ** 16, 2 ** 16],
  ['float8', 256],
  ['float6', 64],
  ['float4', 16],
]) {
  t.test(`each ${encoding} number encodes to its own code`, async (t) => {
    const codes = listCodes(codeCount)
      .map((index) => index * step)
      .filter((code) => !Number.isNaN(decodeFloat(encoding, code)));
    t.strictSame(
      codes.filter((code) => encodeFloat(encoding, decodeFloat(encoding, code)) !== code),
      [],
    );
  });

  t.test(`${encoding} accepts its maximum, and refuses more and NaN`, async (t) => {
    const { max } = FLOAT_FORMATS[encoding];
    const field = float(0, '', { encoding });
    t.equal(coerce(field, -max, 'A'), -max);
    for (const input of [max * 1.0001, NaN, Infinity])
      t.throws(() => coerce(field, input, 'A'), /must be a number from/);
  });
}

t.test('a value is rounded toward zero', async (t) => {
  t.strictSame(
    [5.9, -5.9, 0.49].map((input) => coerce(float(0, '', { encoding: 'float4' }), input, 'A')),
    [4, -4, 0],
  );
});

t.test('a value that rounds to below min is refused', async (t) => {
  t.throws(() => coerce(float(0, '', { encoding: 'float4', min: 0.7 }), 0.9, 'A'), /float4 rounds to 0.5/);
});

t.test("a model's NaN reads as NaN", async (t) => {
  for (const encoding of ['float16', 'tensorFloat32', 'float8'])
    t.ok(Number.isNaN(decodeFloat(encoding, encodeFloat(encoding, NaN))));
});

t.test('a fixed-point tie rounds away from zero', async (t) => {
  const field = fixed(0, '', { fraction: 1, signed: true });
  t.strictSame(
    [0.25, -0.25, -0.1].map((input) => coerce(field, input, 'A')),
    [0.5, -0.5, 0],
  );
});

t.test('an encoding requires a float of its width', async (t) => {
  t.throws(
    () => device('', { A: float(0, '', { encoding: 'float6', bits: 7 }) }),
    /8 or 6 bits for the encoding float6/,
  );
  t.throws(() => device('', { A: uint(0, '', { encoding: 'float16' }) }), /requires type float/);
  t.throws(() => device('', { A: float(0, '', { encoding: 'half' }) }), /encoding must be float16.*received "half"/);
});
