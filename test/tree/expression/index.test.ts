import * as fc from 'fast-check';
import t from 'tap';
import { InputError } from '../../../tree/base/errors.ts';
import { parseExpression } from '../../../tree/expression/index.ts';
import { assertResults, evaluateText } from '../../support/expressions.ts';
import { forAll } from '../../support/seeded.ts';

t.test('inputs are the distinct paths, in order', async (t) => {
  const { inputs, evaluate } = parseExpression("B + Lane[0x2].Array[3] * node('../3WIRE') + B");
  t.strictSame(inputs, ['B', 'Lane[2].Array[3]', '../3WIRE']);
  t.equal(evaluate({ B: 1n, 'Lane[2].Array[3]': 2n, '../3WIRE': 3n }), 8n);
});

t.test('a variable hides a node of the same name, except in node()', async (t) => {
  const { inputs, variables, evaluate } = parseExpression("value - node('value')", ['value', 'unused']);
  t.strictSame({ inputs, variables }, { inputs: ['value'], variables: ['value'] });
  t.equal(evaluate({ value: 1n }, { value: 5n }), 4n);
});

t.test('comparisons chain, and logical operators short-circuit', async (t) =>
  assertResults(t, [
    ['3 > 2 > 1', true],
    ['(3 > 2) > 1', false],
    ['1 >= 2 <= 1 / 0', false],
    ['0 && 1 / 0', 0n],
    ['0 || 2.5', 2.5],
    ['!0 && 3', 3n],
    ['1 ? 2 : 1 / 0', 2n],
  ]),
);

t.test('an invalid reference or call is rejected', async (t) =>
  assertResults(t, [
    ...['A[B]', 'A[-1]', 'A?.B', '[1]', 'this', "'a'.length", 'abs(1)(2)'].map((text) => [text, /A reference must be/]),
    ['null', /cannot contain null/],
    ['node(A)', /quoted path/],
    ['flor(1)', /Unknown function "flor".*floor/],
    ['constructor(1)', /Unknown function/],
    ['toString', /"toString" has no value/],
    ['abs()', /must be 1; received 0/],
    ['round(1, 2, 3)', /must be 1 or 2; received 3/],
    ['min(1)', /must be 2 or more; received 1/],
    ['!1 == 2', /ambiguous/],
    ['!1 & 2', /ambiguous/],
  ]),
);

t.test('any token sequence has a value or an InputError', async (t) => {
  const token = fc.constantFrom(
    ..."1 0 2.5 A 'a' ( ) [ ] . , ? : + - * / % ** << & ~ ! && < == max round format node".split(' '),
  );
  const property = forAll(
    [fc.array(token, { maxLength: 8 })],
    (tokens) => {
      try {
        if (!['bigint', 'number', 'boolean', 'string'].includes(typeof evaluateText(tokens.join(''), { A: 3n })))
          throw new Error('The result has an invalid type.');
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    },
    3000,
  );
  await t.resolves(property);
});
