import t from 'tap';
import { createLineFinder } from '../../../devices/data-master/dot-file.ts';

const findLine = await createLineFinder(`digraph g {
  a -> b
  -> {c
  d}
  subgraph s { a [
    /* comment */ cpu=0
    toffs=1] }
  a -> e [par=1]
}`);

for (const [title, problem, expectedLine] of [
  ["a node's declaration", { node: 'a' }, 5],
  ['an attribute', { node: 'a', attribute: 'toffs' }, 7],
  ['a missing attribute', { node: 'a', attribute: 'par' }, 5],
  ['an edge', { node: 'a', to: 'e' }, 8],
  ['an edge to a member of a group', { node: 'b', to: 'd' }, 4],
  ['a node that only edges mention', { node: 'c' }, 3],
  ['an unknown node', { node: 'f' }, undefined],
]) {
  t.test(`the line of ${title} is ${expectedLine}`, async (t) => t.equal(findLine(problem), expectedLine));
}
