import * as fc from 'fast-check';
import { NdArray, PyFrozenSet, PyGlobal, PyObject, PyOrderedDict, PyTuple } from '../../tree/protocol/pickle/index.ts';
import * as opcodes from '../../tree/protocol/pickle/opcodes.ts';

const OPCODES_BY_NAME = new Map(Object.entries(opcodes));

/** Builds a protocol 4 message from opcode names, hexadecimal bytes and `'text'` strings, separated by spaces. STOP is appended. */
export function assemblePickle(source: string): Buffer {
  const parts = source
    .split(' ')
    .filter(Boolean)
    .flatMap((token) => {
      if (OPCODES_BY_NAME.has(token)) return [OPCODES_BY_NAME.get(token)];
      if (token.startsWith("'"))
        return [opcodes.SHORT_BINUNICODE, token.length - 2, ...Buffer.from(token.slice(1, -1))];
      return [...Uint8Array.fromHex(token)];
    });
  return Buffer.from([opcodes.PROTO, 4, ...parts, opcodes.STOP]);
}

/**
 * Returns JSON that identifies a value's types, contents and shared containers, as `describe_value` in
 * test/interop/python_pickle.py does. An object with state is described as Python's SimpleNamespace.
 */
export function describeValue(root): unknown {
  const indices = new Map();
  const describeNode = (value) => {
    if (value === null || typeof value === 'boolean') return value;
    if (typeof value === 'bigint') return `int ${value.toString(16)}`;
    if (typeof value === 'number')
      return `float ${Number.isNaN(value) ? 'nan' : new Uint8Array(Float64Array.of(value).buffer).toHex()}`;
    if (typeof value === 'string') return `str ${Buffer.from(value, 'utf16le').toString('hex')}`;
    if (value instanceof Uint8Array) return `bytes ${value.toHex()}`;
    if (value instanceof PyGlobal) return `global ${value.module}.${value.name}`;
    if (value instanceof PyTuple) return ['tuple', ...value.items.map(describeNode)];
    if (value instanceof PyFrozenSet) return ['frozenset', ...[...value].map(describeNode).sort()];
    if (indices.has(value)) return `reference ${indices.get(value)}`;
    indices.set(value, indices.size);
    if (value instanceof NdArray) return ['ndarray', value.dtype, value.shape, ...value.values.map(describeNode)];
    if (value instanceof Set) return ['set', ...[...value].map(describeNode).sort()];
    if (value instanceof PyObject)
      return [describeNode(value.callable), ...[...(value.state ?? [])].flat().map(describeNode)];
    if (value instanceof Map)
      return [value instanceof PyOrderedDict ? 'OrderedDict' : 'dict', ...[...value].flat().map(describeNode)];
    return ['list', ...value.map(describeNode)];
  };
  return describeNode(root);
}

const createInteger = (bitCount: number, isSigned: boolean) =>
  fc.bigInt(isSigned ? -(2n ** BigInt(bitCount - 1)) : 0n, 2n ** BigInt(isSigned ? bitCount - 1 : bitCount) - 1n);

const boundaryInteger = fc
  .tuple(
    fc.constantFrom(0n, 7n, 8n, 15n, 16n, 31n, 32n, 47n, 48n, 63n, 64n, 96n, 2039n, 2040n, 4000n),
    fc.bigInt(-1n, 1n),
    fc.constantFrom(1n, -1n),
  )
  .map(([exponent, offset, sign]) => sign * 2n ** exponent + offset);
const text = fc.oneof(
  fc.string(),
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom('\ud800', '\udfff', '\ufffd', '\ufeff', '\ue000', 'é', '😀', '\0') }),
  fc.integer({ min: 254, max: 257 }).map((length) => 'x'.repeat(length)),
);
const key = fc.oneof(text, fc.bigInt(), boundaryInteger);
const scalar = fc.oneof(
  key,
  fc.constantFrom(null, true, false, new PyGlobal('builtins', 'int')),
  fc.double(),
  fc.uint8Array({ maxLength: 300, size: 'max' }),
);

const ELEMENTS = {
  b1: fc.boolean(),
  f2: fc.double().map(Math.f16round),
  f4: fc.float(),
  f8: fc.double(),
  ...Object.fromEntries(
    [1, 2, 4, 8].flatMap((size) => [
      [`i${size}`, createInteger(8 * size, true)],
      [`u${size}`, createInteger(8 * size, false)],
    ]),
  ),
};

export const ndArrays = fc
  .tuple(fc.constantFrom(...Object.keys(ELEMENTS)), fc.array(fc.nat(4), { maxLength: 3 }))
  .chain(([dtype, shape]) => {
    const length = shape.reduce((product, dimension) => product * dimension, 1);
    return fc
      .array(ELEMENTS[dtype], { minLength: length, maxLength: length })
      .map((values) => new NdArray(dtype, shape, values));
  });

const createNamespace = (state) => new PyObject(new PyGlobal('types', 'SimpleNamespace'), [], state);

/** Acyclic values without numpy types. */
export const nestedValues = fc.letrec((tie) => {
  const items = fc.array(tie('value'), { maxLength: 5 });
  const entries = fc.array(fc.tuple(key, tie('value')), { maxLength: 4 });
  return {
    value: fc.oneof(
      { maxDepth: 3 },
      scalar,
      items,
      items.map((values) => new PyTuple(values)),
      entries.map((pairs) => new Map(pairs)),
      entries.map((pairs) => new PyOrderedDict(pairs)),
      fc.array(key, { maxLength: 4 }).map((keys) => new Set(keys)),
      fc.array(key, { maxLength: 4 }).map((keys) => new PyFrozenSet(keys)),
      tie('value').map((value) => createNamespace(new Map([['value', value]]))),
    ),
  };
}).value;

/** Directed graphs of containers, with shared references and cycles. Each tuple refers to its children through a list. */
export const graphValues = fc
  .array(fc.record({ kind: fc.nat(3), edges: fc.array(fc.nat(), { maxLength: 3 }) }), { minLength: 1, maxLength: 5 })
  .map((nodes) => {
    const containers = nodes.map(({ kind }) => (kind < 2 ? [] : new Map()));
    const values = containers.map(
      (container, index) =>
        [container, new PyTuple([container]), container, createNamespace(container)][nodes[index].kind],
    );
    for (const [index, container] of containers.entries()) {
      for (const [edgeIndex, edge] of nodes[index].edges.entries()) {
        const target = values[edge % values.length];
        if (container instanceof Map) container.set(`edge${edgeIndex}`, target);
        else container.push(target);
      }
    }
    return values[0];
  });
