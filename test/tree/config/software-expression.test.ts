import t from 'tap';
import { toNodeValue, toOperand, toTargetInput } from '../../../tree/config/software-expression.ts';

const MODE = { type: 'enum', enum: { 0: 'Off', 2: 'Fast' } };

t.test("an operand has the kind of its node's type", async (t) => {
  t.equal(toOperand({ type: 'uint' }, 3), 3n);
  t.equal(toOperand({ type: 'fixed' }, 3), 3);
  t.equal(toOperand({ type: 'bool' }, true), true);
});

t.test('an enum operand is its code, also without a label', async (t) => {
  t.strictSame([toOperand(MODE, 'Fast'), toOperand(MODE, 'INVALID: 3')], [2n, 3n]);
});

t.test('a result is converted to the declared type', async (t) => {
  for (const [type, result, expected] of [
    [{ type: 'float' }, 3n, 3],
    [{ type: 'bool' }, 4n, true],
    [{ type: 'string' }, 2, '2.0'],
    [{ type: 'int', max: 0 }, 2, 2],
    [{ type: 'uint' }, 2n ** 53n - 1n, Number.MAX_SAFE_INTEGER],
    [{ type: 'uint' }, 2n ** 53n, 2n ** 53n],
    [{ type: 'int' }, -(2n ** 53n), -(2n ** 53n)],
    [{ type: 'uint', bits: 64 }, 1n, 1n],
    [MODE, 2n, 'Fast'],
    [MODE, 'Off', 'Off'],
    [MODE, true, 'INVALID: 1'],
  ])
    t.equal(toNodeValue(type, result), expected);
});

t.test('a result is never truncated or wrapped', async (t) => {
  t.throws(() => toNodeValue({ type: 'int' }, 1.5), /must be an integer; received 1.5/);
  t.throws(() => toNodeValue({ type: 'uint' }, -(2n ** 60n)), /at least 0/);
  t.throws(() => toNodeValue({ type: 'uint', bits: 8 }, 256n), /from 0 to 255/);
  t.throws(() => toNodeValue({ type: 'float' }, 'a'), /Expected a number/);
});

t.test('a bool is assigned as 0 or 1', async (t) => {
  t.strictSame([true, 1.5].map(toTargetInput), [1n, 1.5]);
});
