import t from 'tap';
import { NdArray, PyTuple } from '../../../../../tree/protocol/pickle/index.ts';
import { formatPythonValue, fromPythonValue } from '../../../../../tree/server/rogue/server/python-values.ts';

t.test('tuples and bytes are formatted as Python literals', async (t) => {
  t.equal(formatPythonValue(new PyTuple([1n, new PyTuple(['a']), null])), "(1, ('a',), None)");
  t.equal(formatPythonValue(Uint8Array.of(0, 255)), String.raw`b'\x00\xff'`);
});

t.test('a cyclic or deeply nested list is abbreviated, and is not a valid input', async (t) => {
  const cyclicList = [1n];
  cyclicList.push(cyclicList);
  t.equal(formatPythonValue(cyclicList), '[1, ...]');
  t.throws(() => fromPythonValue(cyclicList), /list of scalars; received \[1, \.\.\.\]/);
  t.match(formatPythonValue(Array.from({ length: 20_000 }).reduce((inner) => [inner], [])), /^\[{101}\.\.\.\]{101}$/);
});

t.test('an input has at most one dimension', async (t) => {
  t.equal(fromPythonValue(new NdArray('u4', [], [1n])), 1n);
  t.strictSame(fromPythonValue(new NdArray('u4', [2], [1n, 2n])), [1n, 2n]);
  t.throws(() => fromPythonValue(new NdArray('u4', [2, 1], [1n, 2n])), /one dimension; received the shape \(2, 1\)/);
  t.throws(() => fromPythonValue(new Map()), /list of scalars; received \{\}/);
});
