import t from 'tap';
import { NoReplyError } from '../../../tree/base/errors.ts';
import { createExpressionOperand } from '../../../tree/config/step-operand.ts';
import { uint } from '../../../tree/model/index.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';

const A = uint(0, '');
const createOperand = (text) =>
  createExpressionOperand(text, new Map([['x', 'int']]), { resolveInput: () => A }, String);

t.test('an operand is known offline only if it has no input and its variables are bound', async (t) => {
  t.equal(createOperand('1 + 1').constant, '2');
  t.equal(createOperand('x + 1').evaluateOffline({ x: 2n }), '3');
  t.equal(createOperand('x + 1').evaluateOffline({}), undefined);
  t.equal(createOperand('x + A').evaluateOffline({ x: 2n }), undefined);
});

t.test('a failed read fails the evaluation', async (t) => {
  const { root, link } = await openMemoryBoard(t, { A });
  injectFailure(link, new NoReplyError('No reply.'));
  await t.rejects(createOperand('A').evaluate(root, {}), { kind: 'no-reply', path: 'A' });
});
