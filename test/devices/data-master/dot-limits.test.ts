import t from 'tap';
import { checkDotText } from '../../../devices/data-master/dot-limits.ts';

const listNodes = (prefix, count, separator = ' ') =>
  Array.from({ length: count }, (_, index) => `${prefix}${index}`).join(separator);
const checkGraph = (statements) => checkDotText(`digraph g {\n${statements}\n}`, 'a.dot');
const TAILS = listNodes('a', 400);
const HEADS = listNodes('b', 400);

for (const [form, statements] of Object.entries({
  braces: `{${TAILS}} -> {${HEADS}}`,
  'nested braces': `{{${TAILS}}} -> subgraph { {${HEADS}} }`,
  'comma lists': `${listNodes('a', 400, ',')} -> ${listNodes('b', 400, ',')}`,
  'named subgraphs': `subgraph x {${TAILS}} subgraph y {${HEADS}} subgraph "x" {} -> subgraph y {}`,
  'many small statements': `{${listNodes('a', 20)}} -> {${listNodes('b', 20)}};`.repeat(400),
})) {
  t.test(`160,000 edges implied by ${form} are rejected`, async (t) => {
    t.throws(() => checkGraph(statements), /a\.dot:2: edges between groups .* limit of 100000/);
  });
}

t.test('more than a million edges are rejected', async (t) => {
  t.throws(() => checkGraph(`a${'->a'.repeat(1_000_001)}`), /limit of 1000000 edges/);
});

for (const [form, statements] of Object.entries({
  'at the limit': `{${listNodes('a', 250)}} -> {${HEADS}}`,
  'with no edge between them': `{${TAILS}} {${HEADS}} x -> y`,
  'in a comment': `/* {${TAILS}} ->\n {${HEADS}} */`,
  'in a string': `x [label="\\" {${TAILS}} -> {${HEADS}}"]`,
})) {
  t.test(`groups ${form} are accepted`, async (t) => t.doesNotThrow(() => checkGraph(statements)));
}

t.test('a control character in a string is rejected, with its line', async (t) => {
  t.throws(() => checkGraph('a\nb [pattern="P\x1b[31m"]'), /a\.dot:3: the control character \\u001b/);
});

t.test('a control character in a comment is accepted', async (t) => t.doesNotThrow(() => checkGraph('// \x1b')));

const AT_GROUP_LIMIT = `{${listNodes('a', 250)}} -> {${HEADS}}`;

for (const [form, statement] of Object.entries({
  'edges from one node': 'x -> {y z}',
  'edges to one node': '{x y} -> z',
  'an attribute list': 'x -> y [a=1, b=2, c=3]; z [a, b -> c, d]',
  'ports and concatenated strings': '{x:p:n} -> {y z}; {"a" + "b"} -> {y z}',
  'a comment in a group': '{x /* y */} -> {y z}',
  'a negative node name': '{-1} -> {y z}',
})) {
  t.test(`no edge between groups is counted for ${form}`, async (t) => {
    t.doesNotThrow(() => checkGraph(`${AT_GROUP_LIMIT}; ${statement}`));
  });
}

for (const statement of ['{x y} -> {y z}', 'x [a=1] {x y} -- {y z}', 'x, y -> -1, -2']) {
  t.test(`"${statement}" exceeds a limit that is already reached`, async (t) => {
    t.throws(() => checkGraph(`${AT_GROUP_LIMIT}; ${statement}`), /limit of 100000\./);
  });
}
