import * as fc from 'fast-check';
import t from 'tap';
import { formatTerm } from '../../../../tools/import/software/format-term.ts';
import { createConstant, createOperation, inferType, mergeBranches } from '../../../../tools/import/software/term.ts';
import { parseExpression } from '../../../../tree/expression/index.ts';

const input = { kind: 'input', text: 'X', type: 'uint' };
const applyToInput = (operator, value) => createOperation(operator, input, createConstant(value));

t.test('a type holds every value of its term', async (t) => {
  const cases = [
    [applyToInput('+', 1n), 'uint'],
    [applyToInput('-', 1n), 'int'],
    [applyToInput('*', -1n), 'int'],
    [applyToInput('/', 2n), 'float'],
    [applyToInput('*', 0.5), 'float'],
    [applyToInput('**', -1n), 'float'],
    [applyToInput('<', 2n), 'bool'],
    [applyToInput('format', 'x'), 'string'],
    [createOperation('&', applyToInput('-', 1n), createConstant(7n)), 'uint'],
    [createOperation('|', applyToInput('<', 2n), createConstant(true)), 'bool'],
    [createOperation('round', applyToInput('/', 2n)), 'int'],
  ];
  for (const [term, type] of cases) t.equal(inferType(term), type, formatTerm(term));
});

t.test('only an operation with no effect is removed', async (t) => {
  t.equal(applyToInput('>>', 0n), input);
  t.equal(createOperation('int', input), input);
  t.equal(formatTerm(applyToInput('+', 0)), 'X + 0.0');
  t.equal(formatTerm(createOperation('float', input)), 'float(X)');
});

t.test('a conditional moves to the operand that differs', async (t) => {
  const merged = mergeBranches(applyToInput('>', 3n), applyToInput('*', 2n), applyToInput('*', 5n));
  t.equal(formatTerm(merged), 'X * ((X > 3) ? 2 : 5)');
  t.equal(formatTerm(mergeBranches(input, createConstant(true), createConstant(false))), 'bool(X)');
});

t.test("a two's complement conversion becomes signed() only if it tests the top bit", async (t) => {
  const byte = applyToInput('&', 0xffn);
  const mergeOnBit = (mask) =>
    formatTerm(
      mergeBranches(
        createOperation('&', byte, createConstant(mask)),
        createOperation('-', byte, createConstant(256n)),
        byte,
      ),
    );
  t.equal(mergeOnBit(0x80n), 'signed(X & 0xff, 8)');
  t.notMatch(mergeOnBit(0x40n), /signed/);
});

t.test('a merged and formatted term has the value of the branch that is taken', async (t) => {
  const { term } = fc.letrec((tie) => ({
    term: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(input, ...[-2n, 0n, 15n].map(createConstant)),
      fc
        .tuple(fc.constantFrom('+', '-', '*', '&', '|', '<'), tie('term'), tie('term'))
        .map((parts) => createOperation(...parts)),
    ),
  }));
  const property = fc.property(term, term, term, fc.bigInt(0n, 300n), (condition, whenTrue, whenFalse, X) => {
    const evaluateTerm = (candidate) => BigInt(parseExpression(formatTerm(candidate)).evaluate({ X }));
    return (
      evaluateTerm(mergeBranches(condition, whenTrue, whenFalse)) ===
      evaluateTerm(evaluateTerm(condition) ? whenTrue : whenFalse)
    );
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 300 }));
});
