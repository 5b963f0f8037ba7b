/**
 * Python values that have no JavaScript equivalent. The other types map directly: None is `null`, bool is `boolean`,
 * int is `bigint`, float is `number`, str is `string`, bytes and bytearray are `Uint8Array`, list is `Array`, dict is
 * `Map`, and set is `Set`.
 */

export class PyTuple {
  readonly items: unknown[];

  constructor(items: unknown[]) {
    this.items = items;
  }
}

export class PyOrderedDict<Key = unknown, Value = unknown> extends Map<Key, Value> {}

export class PyFrozenSet<Item = unknown> extends Set<Item> {}

/** The qualified name of a Python class or function. */
export class PyGlobal {
  readonly module: string;
  readonly name: string;

  constructor(module: string, name: string) {
    this.module = module;
    this.name = name;
  }
}

/** An unevaluated Python call: `callable(*args)`, or `callable.__new__(callable, *args)` if `isNewObject` is true. */
export class PyObject {
  readonly callable: PyGlobal;
  readonly args: unknown[];
  /** The argument of `__setstate__`, which is usually a dict of the instance's attributes. */
  state: unknown;
  readonly isNewObject: boolean;
  /** The keyword arguments of `__new__`. */
  declare kwargs?: Map<unknown, unknown>;
  /** The elements of a deque or of a subclass of list. */
  declare listItems?: unknown[];
  /** The entries of a subclass of dict. */
  declare dictItems?: Map<unknown, unknown>;

  constructor(callable: PyGlobal, args: unknown[], state?: unknown, isNewObject = false) {
    this.callable = callable;
    this.args = args;
    this.state = state;
    this.isNewObject = isNewObject;
  }
}

/** A numpy type code: the kind (boolean, signed, unsigned or float), then the element size in bytes. */
export type Dtype = 'b1' | `${'i' | 'u'}${1 | 2 | 4 | 8}` | `f${2 | 4 | 8}`;

/** A numpy array. `values` is flat, in row-major order. Decoded integers are bigints; the encoder also accepts numbers. */
export class NdArray {
  readonly dtype: Dtype;
  readonly shape: number[];
  readonly values: (bigint | number | boolean)[];

  constructor(dtype: Dtype, shape: number[], values: (bigint | number | boolean)[]) {
    this.dtype = dtype;
    this.shape = shape;
    this.values = values;
  }
}

/** The opcodes of one value, as returned by `encodeFragment`. The encoder copies them to its output unchanged. */
export class PickleFragment {
  readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }
}
