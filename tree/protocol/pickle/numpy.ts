/**
 * Recognizes the calls by which numpy 1 and 2 pickle arrays and scalars. A call with a dtype outside `Dtype` is not
 * decoded.
 */
import { InputError } from '../../base/errors.ts';
import { type Axis, countElements, getElementSize, isDtype, readElements } from './dtypes.ts';
import type { ResourceCounter } from './limits.ts';
import { type Dtype, NdArray, PyGlobal, PyObject, PyTuple } from './values.ts';

/** Maximum number of array dimensions, equal to numpy's limit. */
const MAX_DIMENSIONS = 64;

interface ElementType {
  dtype: Dtype;
  isLittleEndian: boolean;
}

function createArrayError(reason: string): InputError {
  return new InputError(`Invalid numpy value in a pickle: ${reason}.`);
}

function isNumpyFunction({ module, name }: PyGlobal, submodule: string, expectedName: string): boolean {
  return name === expectedName && (module === `numpy._core.${submodule}` || module === `numpy.core.${submodule}`);
}

function isNumpyClass(value: unknown, name: string): boolean {
  return value instanceof PyGlobal && value.module === 'numpy' && value.name === name;
}

function parseElementType(value: unknown): ElementType | undefined {
  if (!(value instanceof PyObject && isNumpyClass(value.callable, 'dtype') && value.state instanceof PyTuple))
    return undefined;
  const dtype = value.args[0];
  if (!isDtype(dtype)) return undefined;
  const byteOrder = value.state.items[1];
  if (byteOrder !== '<' && byteOrder !== '>' && !(byteOrder === '|' && getElementSize(dtype) === 1))
    throw createArrayError(`the byte order of dtype ${dtype} must be < or >`);
  return { dtype, isLittleEndian: byteOrder !== '>' };
}

function parseIndexTuple(value: unknown, description: string): number[] {
  if (
    !(value instanceof PyTuple) ||
    value.items.length > MAX_DIMENSIONS ||
    !value.items.every((item) => typeof item === 'bigint' && item >= 0n && item < 2n ** 32n)
  )
    throw createArrayError(`the ${description} must be a tuple of at most ${MAX_DIMENSIONS} unsigned 32-bit integers`);
  return value.items.map(Number);
}

function computeAxes(shape: number[], dtype: Dtype, isFortranOrder: boolean): Axis[] {
  return shape.map((length, index) => ({
    length,
    stride: getElementSize(dtype) * countElements(isFortranOrder ? shape.slice(0, index) : shape.slice(index + 1)),
  }));
}

function readArray(
  data: unknown,
  { dtype, isLittleEndian }: ElementType,
  axes: Axis[],
  counter: ResourceCounter,
): NdArray {
  const shape = axes.map((axis) => axis.length);
  // An empty array counts its non-zero dimensions, since shape (n, 0) is n rows when it is converted to nested lists.
  counter.countItems(countElements(shape.filter((length) => length > 0)));
  const byteCount = countElements(shape) * getElementSize(dtype);
  if (!(data instanceof Uint8Array) || data.length !== byteCount)
    throw createArrayError(`dtype ${dtype} with shape (${shape.join(', ')}) requires ${byteCount} bytes of data`);
  return new NdArray(dtype, shape, readElements(data, dtype, isLittleEndian, axes));
}

/** Returns the value of a call of `scalar` or `_frombuffer` (protocol 5), or undefined for any other call. */
export function decodeNumpyCall(callable: PyGlobal, args: unknown[], counter: ResourceCounter): unknown {
  if (isNumpyFunction(callable, 'multiarray', 'scalar')) {
    const type = parseElementType(args[0]);
    return type && readArray(args[1], type, [], counter).values[0];
  }
  const type = isNumpyFunction(callable, 'numeric', '_frombuffer') && parseElementType(args[1]);
  if (!type) return undefined;
  const order = args[3];
  if (order !== 'C' && order !== 'F' && order !== 'K') throw createArrayError('the order must be C, F or K');
  const axes = computeAxes(parseIndexTuple(args[2], 'shape'), type.dtype, order === 'F');
  return readArray(args[0], type, order === 'K' ? transposeAxes(axes, args[4]) : axes, counter);
}

function transposeAxes(axes: Axis[], axisOrder: unknown): Axis[] {
  const indices = parseIndexTuple(axisOrder, 'axis order');
  if (indices.length !== axes.length || !axes.every((_, index) => indices.includes(index)))
    throw createArrayError(`the axis order (${indices.join(', ')}) must be a permutation of ${axes.length} axes`);
  return indices.map((index) => axes[index]);
}

/**
 * Returns the array that `state` defines if `object` is a call of `_reconstruct` for a plain ndarray, or else
 * undefined.
 */
export function decodeNumpyState(object: PyObject, state: unknown, counter: ResourceCounter): NdArray | undefined {
  if (!isNumpyFunction(object.callable, 'multiarray', '_reconstruct') || !isNumpyClass(object.args[0], 'ndarray'))
    return undefined;
  if (!(state instanceof PyTuple) || state.items.length !== 5 || typeof state.items[3] !== 'boolean')
    throw createArrayError('the state of an array must be (version, shape, dtype, Fortran flag, data)');
  const { items } = state;
  const type = parseElementType(items[2]);
  if (!type) return undefined;
  const axes = computeAxes(parseIndexTuple(items[1], 'shape'), type.dtype, items[3] === true);
  return readArray(items[4], type, axes, counter);
}

const RECONSTRUCT_ARGS = [new PyGlobal('numpy', 'ndarray'), new PyTuple([0n]), Uint8Array.of(0x62)];

/** Returns the call that creates an empty ndarray. numpy 2 also loads numpy 1's module name, but not the reverse. */
export function createEmptyArrayCall(): PyObject {
  return new PyObject(new PyGlobal('numpy.core.multiarray', '_reconstruct'), RECONSTRUCT_ARGS);
}

/** Returns the call that creates the little-endian form of `dtype`. */
export function createDtypeCall(dtype: Dtype): PyObject {
  const state = new PyTuple([3n, getElementSize(dtype) === 1 ? '|' : '<', null, null, null, -1n, -1n, 0n]);
  return new PyObject(new PyGlobal('numpy', 'dtype'), [dtype, false, true], state);
}
