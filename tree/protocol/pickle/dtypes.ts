/** Reads and writes the elements of numpy arrays. */
import { inspect } from 'node:util';
import { InputError } from '../../base/errors.ts';
import type { Dtype, NdArray } from './values.ts';

type Element = NdArray['values'][number];

interface ElementCodec {
  readElement(view: DataView, offset: number, isLittleEndian: boolean): Element;
  /** Writes `value` in little-endian order. Returns false if the dtype cannot represent it. */
  writeElement(view: DataView, offset: number, value: Element): boolean;
}

function createIntegerCodec(type: `${'Int' | 'Uint'}${8 | 16 | 32}`): ElementCodec {
  const getter = `get${type}` as const;
  const setter = `set${type}` as const;
  return {
    readElement: (view, offset, isLittleEndian) => BigInt(view[getter](offset, isLittleEndian)),
    writeElement(view, offset, value) {
      const number = Number(value);
      view[setter](offset, number, true);
      return view[getter](offset, true) === number;
    },
  };
}

function createInteger64Codec(type: 'BigInt64' | 'BigUint64'): ElementCodec {
  const getter = `get${type}` as const;
  const setter = `set${type}` as const;
  return {
    readElement: (view, offset, isLittleEndian) => view[getter](offset, isLittleEndian),
    writeElement(view, offset, value) {
      if (typeof value === 'number' && !Number.isInteger(value)) return false;
      const integer = BigInt(value);
      view[setter](offset, integer, true);
      return view[getter](offset, true) === integer;
    },
  };
}

function createFloatCodec(type: `Float${16 | 32 | 64}`): ElementCodec {
  const getter = `get${type}` as const;
  const setter = `set${type}` as const;
  return {
    readElement: (view, offset, isLittleEndian) => view[getter](offset, isLittleEndian),
    writeElement(view, offset, value) {
      const number = Number(value);
      view[setter](offset, number, true);
      return Number.isFinite(view[getter](offset, true)) === Number.isFinite(number);
    },
  };
}

const ELEMENT_CODECS: Record<Dtype, ElementCodec> = {
  b1: {
    readElement: (view, offset) => view.getUint8(offset) !== 0,
    writeElement(view, offset, value) {
      const number = Number(value);
      view.setUint8(offset, number);
      return number === 0 || number === 1;
    },
  },
  i1: createIntegerCodec('Int8'),
  i2: createIntegerCodec('Int16'),
  i4: createIntegerCodec('Int32'),
  i8: createInteger64Codec('BigInt64'),
  u1: createIntegerCodec('Uint8'),
  u2: createIntegerCodec('Uint16'),
  u4: createIntegerCodec('Uint32'),
  u8: createInteger64Codec('BigUint64'),
  f2: createFloatCodec('Float16'),
  f4: createFloatCodec('Float32'),
  f8: createFloatCodec('Float64'),
};

export const DTYPES = Object.keys(ELEMENT_CODECS) as Dtype[];

export function isDtype(code: unknown): code is Dtype {
  return DTYPES.includes(code as Dtype);
}

export function getElementSize(dtype: Dtype): number {
  return Number(dtype[1]);
}

export function countElements(shape: number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

/** One dimension of an array in memory. `stride` is in bytes. */
export interface Axis {
  length: number;
  stride: number;
}

/** Returns the elements of `data` in row-major order, using the lengths and strides in `axes`. */
export function readElements(data: Uint8Array, dtype: Dtype, isLittleEndian: boolean, axes: Axis[]): Element[] {
  const codec = ELEMENT_CODECS[dtype];
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const iteratedAxes = axes.filter((axis) => axis.length !== 1);
  const values: Element[] = [];
  const readAxis = (axisIndex: number, offset: number): void => {
    if (axisIndex === iteratedAxes.length) {
      values.push(codec.readElement(view, offset, isLittleEndian));
      return;
    }
    const { length, stride } = iteratedAxes[axisIndex];
    for (let index = 0; index < length; index++) readAxis(axisIndex + 1, offset + index * stride);
  };
  if (data.length > 0) readAxis(0, 0);
  return values;
}

/** Returns the elements of `array` in little-endian, row-major order. */
export function encodeElements({ dtype, shape, values }: NdArray): Uint8Array {
  if (!shape.every((length) => Number.isInteger(length) && length >= 0) || countElements(shape) !== values.length)
    throw new InputError(`Cannot pickle an array of ${values.length} values with shape (${shape.join(', ')}).`);
  const codec = ELEMENT_CODECS[dtype];
  const elementSize = getElementSize(dtype);
  const data = Buffer.allocUnsafe(values.length * elementSize);
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  for (let index = 0; index < values.length; index++) {
    if (!codec.writeElement(view, index * elementSize, values[index]))
      throw new InputError(
        `Cannot pickle array element ${index}: dtype ${dtype} cannot represent ${inspect(values[index])}.`,
      );
  }
  return data;
}
