import assert from 'node:assert/strict';
import t from 'tap';
import { decodePickle } from '../../../../tree/protocol/pickle/decode.ts';
import { encodePickle } from '../../../../tree/protocol/pickle/encode.ts';
import { encodeFragment } from '../../../../tree/protocol/pickle/index.ts';
import { NdArray, PyGlobal, PyObject, PyTuple } from '../../../../tree/protocol/pickle/values.ts';
import { assemblePickle, describeValue, graphValues, ndArrays, nestedValues } from '../../../support/pickles.ts';
import { forAll } from '../../../support/seeded.ts';

const roundTrip = (value) => decodePickle(encodePickle(value));

for (const [name, arbitrary] of Object.entries({
  'nested values': nestedValues,
  arrays: ndArrays,
  'shared and cyclic references': graphValues,
}))
  t.test(`${name} survive a round trip`, (t) =>
    t.resolves(forAll([arbitrary], (value) => assert.deepEqual(describeValue(roundTrip(value)), describeValue(value)))),
  );

t.test('a fragment decodes as its value, and does not shift memo indices', (t) =>
  t.resolves(
    forAll([nestedValues, graphValues], (constant, graph) =>
      assert.deepEqual(describeValue(roundTrip([encodeFragment(constant), graph])), describeValue([constant, graph])),
    ),
  ),
);

t.test('an integer uses the shortest opcode, and a whole number stays a float', async (t) => {
  for (const [value, source] of [
    [255n, 'BININT1 ff'],
    [256n, 'BININT2 0001'],
    [65536n, 'BININT 00000100'],
    [-1n, 'BININT ffffffff'],
    [2n ** 31n, 'LONG1 05 0000008000'],
    [2n ** 2039n, `LONG4 00010000 ${'00'.repeat(254)}8000`],
    [1, 'BINFLOAT 3ff0000000000000'],
  ])
    t.strictSame(encodePickle(value), assemblePickle(source));
});

t.test('an object keeps its keyword arguments, elements and entries', async (t) => {
  const members = { kwargs: new Map([['k', 1n]]), listItems: [2n], dictItems: new Map([['d', 3n]]) };
  const object = Object.assign(new PyObject(new PyGlobal('m', 'C'), ['a'], null, true), members);
  t.strictSame(roundTrip(object), object);
});

t.test('a cycle through the arguments of an object keeps one instance', async (t) => {
  const object = new PyObject(new PyGlobal('m', 'C'), [[]], 'state');
  object.args[0].push(object);
  const decoded = roundTrip(object);
  t.equal(decoded.args[0][0], decoded);
  t.equal(decoded.state, 'state');
});

t.test('shared arrays keep their identity beyond 256 memo entries', async (t) => {
  const arrays = Array.from({ length: 300 }, (_, index) => new NdArray('u2', [1], [BigInt(index)]));
  const decoded = roundTrip([arrays, arrays[299]]);
  t.equal(decoded[1], decoded[0][299]);
});

t.test('each type is written correctly where the output buffer grows', async (t) => {
  const values = ['text', 'é', 1.5, 2n ** 70n, 70_000n, new PyTuple([null])];
  const paddings = Array.from({ length: 60 }, (_, index) => new Uint8Array(16_325 + index));
  t.strictSame(
    paddings.map((padding) => roundTrip([padding, ...values]).slice(1)),
    paddings.map(() => values),
  );
});

t.test('a later call does not overwrite an earlier result', async (t) => {
  const first = encodePickle('a');
  encodePickle('b');
  t.equal(decodePickle(first), 'a');
});

t.test('a value without a Python equivalent is rejected', async (t) => {
  t.throws(() => encodePickle([undefined]), { kind: 'input', message: /Cannot pickle undefined/ });
  t.throws(() => encodePickle({ a: 1 }), { kind: 'input', message: /Cannot pickle \{ a: 1 \}/ });
});

t.test('the depth and size of the output are limited', async (t) => {
  const createNestedList = (depth) => (depth === 0 ? null : [createNestedList(depth - 1)]);
  t.strictSame(roundTrip(createNestedList(100)), createNestedList(100));
  t.throws(() => encodePickle(createNestedList(101)), /100 levels of nesting/);
  t.throws(() => encodePickle(new Uint8Array(2 ** 26)), /67108864 bytes/);
});
