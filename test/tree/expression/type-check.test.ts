import t from 'tap';
import { parseSyntax } from '../../../tree/expression/syntax.ts';
import { inferResultTypes } from '../../../tree/expression/type-check.ts';
import { parseNodes } from '../../support/expressions.ts';

const TYPES = { I: 'integer', F: 'float', B: 'bool', S: 'string' };
const inferTypes = (text) => inferResultTypes(parseSyntax(text), ({ name }) => TYPES[name]).toSorted();

t.test('an operation that can never succeed is rejected', async (t) => {
  for (const text of ['F << 2', '~F', '(I / 2) & 1', 'S + I', 'S < 1', 'sqrt(S)', "format(F, 'x')", '(F | 1) ? 1 : 2'])
    t.throws(() => inferTypes(text), { message: /does not accept the operand types/ }, text);
});

t.test('an operation that succeeds for some values has their result types', async (t) => {
  for (const [text, expected] of [
    ['int(F) << 2', ['integer']],
    ['2 ** I', ['float', 'integer']],
    ['(B ? I : F) >> 1', ['integer']],
    ['max(I, F) & 1', ['integer']],
    ['S || I', ['integer', 'string']],
    ["'a' < S < 'c'", ['bool']],
    ['Unknown << 1', ['integer']],
    ['int(log(I)) << I', ['bool', 'float', 'integer', 'string']],
  ])
    t.strictSame(inferTypes(text), expected, text);
});

for (const [node, message] of [
  ['{ expression: Volts << 2 }', /"<<" does not accept the operand types \(float, integer\)/],
  [`{ expression: "node('Volts') & 1" }`, /"&" does not accept/],
  ['{ expression: format(Code) }', /has type float, but its expression gives a string/],
  ['{ expression: Code, write: { Code: value >> 1 } }', /">>" does not accept/],
  ['{ argument: {}, steps: [{ Code: { expression: argument & 1 } }] }', /"&" does not accept/],
  ['{ steps: [{ read: { path: Volts, as: start } }, { Code: { expression: start ^ 1 } }] }', /"\^" does not accept/],
]) {
  t.test(`a map with ${node} does not load`, async (t) => {
    t.throws(() => parseNodes('Code: { offset: 0 }', 'Volts: { initial: 1 }', `Result: ${node}`), {
      message,
    });
  });
}
