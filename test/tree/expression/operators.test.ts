import t from 'tap';
import { BINARY_OPERATORS, floorDivide } from '../../../tree/expression/operators.ts';
import * as fc from 'fast-check';
import { assertResults } from '../../support/expressions.ts';
import { forAll } from '../../support/seeded.ts';

t.test('integers are exact, and a float operand makes a float', async (t) =>
  assertResults(t, [
    ['2 ** 64 + 1', 2n ** 64n + 1n],
    ['2 * 3.0', 6],
    ['6 / 3', 2],
    ['true + true', 2n],
    ['true & false', false],
    ['true | 2', 3n],
    ['5 ^ 1', 4n],
    ['~5', -6n],
    ['+true', 1n],
    ['2 ** 53 + 1 == 2.0 ** 53', false],
    ['1 == 1.0 == true', true],
    ["1 != '1'", true],
    ["'a' + 'b' < 'b'", true],
    ['1.5 << 1', /Expected an integer; received the float 1.5/],
    ["'a' + 1", /Expected a number; received the string "a"/],
    ['2 ** 1024 * 1.0', /1025 bits is too large for a float/],
  ]),
);

t.test('modulo, floor division and right shifts round down', async (t) =>
  assertResults(t, [
    ['-7 % 3', 2n],
    ['7 % -3', -2n],
    ['-7.5 % 2', 0.5],
    ['4.0 % -2', -0],
    ['floorDiv(-7, 2)', -4n],
    ['floorDiv(-7.0, 2)', -4],
    ['floorDiv(-0.0, 2)', -0],
    ['-7 >> 1', -4n],
    ['-7 >> 2 ** 80', -1n],
    ['1 >> -1', /must not be negative; received -1/],
  ]),
);

t.test('division by zero is an error', async (t) =>
  assertResults(
    t,
    ['1 / 0', '1.0 / 0', '1 % 0', '1 % 0.0', 'floorDiv(1, 0)', 'floorDiv(1.0, 0)'].map((text) => [
      text,
      /Division by zero/,
    ]),
  ),
);

t.test('a power is a finite real number or an error', async (t) =>
  assertResults(t, [
    ['2 ** -1', 0.5],
    ['0 ** 0', 1n],
    ['(-1) ** (2 ** 80 + 1)', -1n],
    ["1 ** float('nan')", 1],
    ['0 ** -1', /not a finite real number/],
    ['(-8) ** 0.5', /not a finite real number/],
    ['10.0 ** 400', /not a finite real number/],
  ]),
);

t.test('an integer result has at most 131,072 bits', async (t) =>
  assertResults(t, [
    ['1 << 131071 == 2 ** 131071', true],
    ['0 << 2 ** 80', 0n],
    ...['1 << 131072', '2 ** 131072', '(1 << 131071) * 2', '9 ** 9 ** 9'].map((text) => [text, /at most 131072 bits/]),
  ]),
);

t.test('a string result has at most 65,536 characters', async (t) => {
  t.equal(BINARY_OPERATORS['+']('a'.repeat(65_535), 'b').length, 65_536);
  t.throws(() => BINARY_OPERATORS['+']('a'.repeat(65_536), 'b'), /at most 65536 characters/);
});

t.test('the quotient and the modulo reconstruct the dividend', async (t) => {
  const property = forAll([fc.bigInt(), fc.bigInt().filter(Boolean)], (dividend, divisor) => {
    const reconstructed = floorDivide(dividend, divisor) * divisor + BINARY_OPERATORS['%'](dividend, divisor);
    if (reconstructed !== dividend) throw new Error(`Expected ${dividend}; received ${reconstructed}.`);
  });
  await t.resolves(property);
});
