import t from 'tap';
import { appendUnits, formatValue, formatValueExactly } from '../../../tree/model/display.ts';
import type { Value, ValueType } from '../../../tree/model/value.ts';

const FLOAT: ValueType = { type: 'float' };
const FLOAT32: ValueType = { type: 'float', bits: 32 };
const CASES: [ValueType, Value[], string][] = [
  [{ type: 'uint', bits: 8 }, [0, 255], '[0x0, 0xff]'],
  [{ type: 'uint', bits: 8, units: 'ms' }, [255], '[255]'],
  [{ type: 'uint' }, [255], '[255]'],
  [{ type: 'int', bits: 8 }, [-1], '[-1]'],
  [{ type: 'int', format: '06x' }, [1, -1], '[0x0001, -0x001]'],
  [{ type: 'bool' }, [true, false], '[True, False]'],
  [{ type: 'string' }, ['a\n'], '[a\\u000a]'],
  [{ type: 'fixed', bits: 32 }, [1, 1 + 2 ** -30], '[1.0, 1.0000000009313226]'],
  [FLOAT, [NaN, Infinity, -Infinity, 0, -0], '[nan, inf, -inf, 0.0, -0.0]'],
  [{ ...FLOAT, isNanUnknown: true }, [NaN, 1.5], '[unknown, 1.5]'],
  [
    FLOAT,
    [1e15, 1e16, 1e-4, 9e-5, Math.fround(0.1)],
    '[1000000000000000.0, 1e+16, 0.0001, 9e-05, 0.10000000149011612]',
  ],
  [FLOAT32, [Math.fround(0.1), -0, Math.fround(1000.00006)], '[0.1, -0.0, 1000.00006]'],
  [{ ...FLOAT, format: '.1f' }, [0.25, 0.75, 0.26, -0.25], '[0.2, 0.8, 0.3, -0.2]'],
  [{ ...FLOAT, format: '.2e' }, [1234], '[1.23e+03]'],
];

for (const [type, value, expected] of CASES) {
  t.test(`${JSON.stringify(type)} formats ${expected}`, async (t) => t.equal(formatValue(type, value), expected));
}

t.test('formatValueExactly ignores a precision, but not a radix', async (t) => {
  t.equal(formatValueExactly({ ...FLOAT, format: '.1f' }, 0.125), '0.125');
  t.equal(formatValueExactly({ type: 'int', format: 'x' }, 16), '0x10');
});

t.test('units are omitted for NaN', async (t) => {
  t.equal(appendUnits('1', { units: 'V' }, 1), '1 V');
  t.equal(appendUnits('unknown', { units: 'V' }, NaN), 'unknown');
  t.equal(appendUnits('1', {}, 1), '1');
});
