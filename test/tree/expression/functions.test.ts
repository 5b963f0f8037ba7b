import t from 'tap';
import { FUNCTIONS } from '../../../tree/expression/functions.ts';
import { assertResults } from '../../support/expressions.ts';

t.test('conversions', async (t) =>
  assertResults(t, [
    ['int(-2.7)', -2n],
    ["int(' 12 ')", 12n],
    ["float('-Inf')", -Infinity],
    ["float('nan')", NaN],
    ['bool(0.0)', false],
    ["isFinite(float('1e400'))", false],
    ["int(float('nan'))", /Cannot convert NaN to an integer/],
    ["int('1.5')", /Cannot convert "1.5"/],
    ["float('')", /Cannot convert ""/],
  ]),
);

t.test('rounding', async (t) =>
  assertResults(t, [
    ['floor(-0.5)', -1n],
    ['ceil(2 ** 70 + 1)', 2n ** 70n + 1n],
    ['round(2.5)', 2n],
    ['round(-3.5)', -4n],
    ['round(2.675, 2)', 2.67],
    ['round(-1250, -2)', -1200n],
    ['round(7, 1000)', 7n],
    ['round(7, 1001)', /from -1000 to 1000; received 1001/],
    ['round(1.7e308, -308)', /not a finite real number/],
  ]),
);

t.test('a domain error is an error, and not NaN', async (t) =>
  assertResults(t, [
    ['sqrt(0) + exp(0) + log(1) + log2(8) + log10(100) + log(4, 2)', 8],
    ['log2(2 ** 2000)', 2000],
    ['log(2, 1)', /base of log\(\) must not be 1/],
    ...['sqrt(-1)', 'log(0)', 'log10(-1)', 'exp(1000)'].map((text) => [text, /not a finite real number/]),
  ]),
);

t.test('min, max and abs keep the type of their operand', async (t) =>
  assertResults(t, [
    ['min(2, 1.0, 1)', 1],
    ['max(2, 1.0)', 2n],
    ['abs(-2) + abs(true)', 3n],
    ['abs(-2.0)', 2],
  ]),
);

t.test("signed interprets the low bits as two's complement", async (t) => {
  const { compute } = FUNCTIONS.get('signed');
  t.strictSame([compute(0x17fn, 8n), compute(0x80n, 8n), compute(1n, 1n)], [127n, -128n, -1n]);
  for (const bitCount of [0n, 131_073n]) t.throws(() => compute(1n, bitCount), /from 1 to 131072/);
});
