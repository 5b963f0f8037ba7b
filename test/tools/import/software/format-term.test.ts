import t from 'tap';
import { formatReference, formatTerm } from '../../../../tools/import/software/format-term.ts';
import { createConstant, createOperation } from '../../../../tools/import/software/term.ts';
import { parseExpression } from '../../../../tree/expression/index.ts';

t.test('a constant keeps its value and type', async (t) => {
  for (const value of [2, 2n, -0.5, 1e21, 1e-9, 2n ** 70n, NaN, -Infinity, true, "it's", 'a\\b\n', '°C'])
    t.equal(Object.is(parseExpression(formatTerm(createConstant(value))).evaluate({}), value), true, `${value}`);
});

t.test('parentheses preserve the order of operations', async (t) => {
  const [two, three] = [2n, 3n].map(createConstant);
  const difference = createOperation('-', two, three);
  t.equal(formatTerm(createOperation('-', difference, difference)), '2 - 3 - (2 - 3)');
  t.equal(formatTerm(createOperation('**', createConstant(-2n), two)), '(-2) ** 2');
  t.equal(formatTerm(createOperation('-', difference)), '-(2 - 3)');
});

t.test('a reference resolves to its path, and never to a variable', async (t) => {
  t.equal(formatReference('Lane[2].Raw'), 'Lane[2].Raw');
  for (const path of ['../Other.Raw', '3WIRE', 'Mask[3:0]', 'value', 'true'])
    t.strictSame(parseExpression(formatReference(path), ['value']).inputs, [path]);
});
