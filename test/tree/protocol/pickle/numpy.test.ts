import t from 'tap';
import {
  decodePickle,
  encodePickle,
  NdArray,
  PyGlobal,
  PyObject,
  PyTuple,
} from '../../../../tree/protocol/pickle/index.ts';
import { createDtypeCall, createEmptyArrayCall } from '../../../../tree/protocol/pickle/numpy.ts';

const roundTrip = (value) => decodePickle(encodePickle(value));
const createTuple = (...numbers) => new PyTuple(numbers.map(BigInt));
const createDtype = (code, byteOrder) =>
  new PyObject(new PyGlobal('numpy', 'dtype'), [code], new PyTuple([3n, byteOrder]));
const createCall = (module, name, ...args) => new PyObject(new PyGlobal(module, name), args);
const createBufferCall = (...args) => createCall('numpy._core.numeric', '_frombuffer', ...args);
const createArrayCall = (...state) => Object.assign(createEmptyArrayCall(), { state: new PyTuple([1n, ...state]) });

const DATA = Uint8Array.of(1, 2, 3, 4, 5, 6);
const U1 = createDtypeCall('u1');
const TRANSPOSED = new NdArray('u1', [2, 3], [1n, 3n, 5n, 2n, 4n, 6n]);

for (const module of ['numpy.core', 'numpy._core']) {
  t.test(`arrays and scalars decode from ${module}`, async (t) => {
    const call = createCall(`${module}.multiarray`, '_reconstruct', new PyGlobal('numpy', 'ndarray'));
    call.state = new PyTuple([1n, createTuple(3), createDtype('u2', '>'), false, DATA]);
    t.strictSame(roundTrip(call), new NdArray('u2', [3], [0x102n, 0x304n, 0x506n]));
    t.strictSame(
      roundTrip(createCall(`${module}.numeric`, '_frombuffer', DATA, U1, createTuple(2, 3), 'F')),
      TRANSPOSED,
    );
    t.equal(roundTrip(createCall(`${module}.multiarray`, 'scalar', createDtypeCall('b1'), Uint8Array.of(0))), false);
  });
}

t.test('Fortran order and permuted axes are converted to row-major order', async (t) => {
  t.strictSame(roundTrip(createArrayCall(createTuple(2, 3), U1, true, DATA)), TRANSPOSED);
  t.strictSame(roundTrip(createBufferCall(DATA, U1, createTuple(3, 2), 'K', createTuple(1, 0))), TRANSPOSED);
});

t.test('other dtypes and other modules stay opaque', async (t) => {
  for (const call of [
    createArrayCall(createTuple(1), createDtype('O8', '|'), false, [null]),
    createBufferCall(DATA, createDtype('S6', '|'), createTuple(1), 'C'),
    createCall('numpy.core.multiarray', 'scalar', null, DATA),
    createCall('other.multiarray', 'scalar', U1, Uint8Array.of(1)),
  ])
    t.strictSame(roundTrip(call), call);
});

t.test('an inconsistent array is rejected', async (t) => {
  for (const [call, message] of [
    [createArrayCall(createTuple(6), U1, false), /state of an array must be/],
    [createArrayCall(createTuple(5), U1, false, DATA), /shape \(5\) requires 5 bytes/],
    [createArrayCall(createTuple(-6), U1, false, DATA), /shape must be a tuple/],
    [createArrayCall(createTuple(6, ...Array(64).fill(1)), U1, false, DATA), /at most 64/],
    [createArrayCall(createTuple(3), createDtype('u2', '|'), false, DATA), /byte order of dtype u2/],
    [createBufferCall(DATA, U1, createTuple(6), 'A'), /order must be C, F or K/],
    [createBufferCall(DATA, U1, createTuple(3, 2), 'K', createTuple(1, 1)), /permutation of 2 axes/],
  ])
    t.throws(() => roundTrip(call), { kind: 'input', message });
});
