import { inspect } from 'node:util';
import { InputError } from '../../base/errors.ts';
import { DTYPES, encodeElements } from './dtypes.ts';
import { createLimitError, DEFAULT_LIMITS } from './limits.ts';
import { createDtypeCall, createEmptyArrayCall } from './numpy.ts';
import * as opcodes from './opcodes.ts';
import { encodeInteger, encodeText } from './scalars.ts';
import { NdArray, PickleFragment, PyFrozenSet, PyGlobal, PyObject, PyOrderedDict, PyTuple } from './values.ts';

/** The initial output buffer of every call. Encoding is synchronous, and the result is a copy. */
const scratchBuffer = Buffer.allocUnsafeSlow(16384);

class Encoder {
  #buffer = scratchBuffer;
  #length = 0;
  #depth = 0;
  readonly #usesMemo: boolean;
  #memo: Map<object, number> | undefined;

  constructor(usesMemo: boolean) {
    this.#usesMemo = usesMemo;
  }

  copyOutput(): Buffer {
    const output = Buffer.allocUnsafe(this.#length);
    this.#buffer.copy(output, 0, 0, this.#length);
    return output;
  }

  writeByte(byte: number): void {
    const offset = this.#reserveBytes(1);
    this.#buffer[offset] = byte;
  }

  writeValue(value: unknown): void {
    if (typeof value === 'string') return this.#writeText(value);
    if (typeof value === 'bigint') return this.#writeInteger(value);
    if (typeof value === 'number') return this.#writeFloat(value);
    if (typeof value === 'boolean') return this.writeByte(value ? opcodes.NEWTRUE : opcodes.NEWFALSE);
    if (value === null) return this.writeByte(opcodes.NONE);
    if (typeof value !== 'object') throw createTypeError(value);
    if (value instanceof PickleFragment) return this.#writeBytes(value.bytes);
    if (value instanceof PyGlobal) return this.#writeGlobal(value);
    if (value instanceof Uint8Array) return this.#writeWithLength(opcodes.SHORT_BINBYTES, opcodes.BINBYTES, value);
    if (this.#writeReference(value)) return;
    if (value instanceof NdArray) return this.#writeArray(value);
    if (++this.#depth > DEFAULT_LIMITS.maxDepth) throw createLimitError(DEFAULT_LIMITS, 'maxDepth');
    this.#writeContainer(value);
    this.#depth--;
  }

  /** Extends the output by `count` bytes, which can replace the buffer, and returns the offset of the first. */
  #reserveBytes(count: number): number {
    const offset = this.#length;
    this.#length += count;
    if (this.#length > this.#buffer.length) {
      if (this.#length > DEFAULT_LIMITS.maxBytes) throw createLimitError(DEFAULT_LIMITS, 'maxBytes');
      const buffer = Buffer.allocUnsafeSlow(Math.min(2 * this.#length, DEFAULT_LIMITS.maxBytes));
      this.#buffer.copy(buffer, 0, 0, offset);
      this.#buffer = buffer;
    }
    return offset;
  }

  #writeBytes(bytes: Uint8Array): void {
    const offset = this.#reserveBytes(bytes.length);
    this.#buffer.set(bytes, offset);
  }

  /** Writes `opcode`, then the low `size` bytes of `operand` in little-endian order. */
  #writeInstruction(opcode: number, operand: number, size: 1 | 2 | 4): void {
    const offset = this.#reserveBytes(1 + size);
    this.#buffer[offset] = opcode;
    for (let index = 0; index < size; index++) this.#buffer[offset + 1 + index] = operand >> (8 * index);
  }

  #writeShortestInstruction(shortOpcode: number, longOpcode: number, operand: number): void {
    if (operand < 256) this.#writeInstruction(shortOpcode, operand, 1);
    else this.#writeInstruction(longOpcode, operand, 4);
  }

  #writeWithLength(shortOpcode: number, longOpcode: number, bytes: Uint8Array): void {
    this.#writeShortestInstruction(shortOpcode, longOpcode, bytes.length);
    this.#writeBytes(bytes);
  }

  #writeText(text: string): void {
    if (text.length >= 256 || !this.#writeShortAscii(text))
      this.#writeWithLength(opcodes.SHORT_BINUNICODE, opcodes.BINUNICODE, encodeText(text));
  }

  /** Writes `text` without an allocation or a native call. Returns false, with the output unchanged, if it is not ASCII. */
  #writeShortAscii(text: string): boolean {
    const offset = this.#reserveBytes(2 + text.length);
    const buffer = this.#buffer;
    buffer[offset] = opcodes.SHORT_BINUNICODE;
    buffer[offset + 1] = text.length;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code > 0x7f) {
        this.#length = offset;
        return false;
      }
      buffer[offset + 2 + index] = code;
    }
    return true;
  }

  #writeInteger(value: bigint): void {
    const number = Number(value);
    if ((number | 0) !== number) this.#writeWithLength(opcodes.LONG1, opcodes.LONG4, encodeInteger(value));
    else if (number < 0 || number > 0xffff) this.#writeInstruction(opcodes.BININT, number, 4);
    else if (number > 0xff) this.#writeInstruction(opcodes.BININT2, number, 2);
    else this.#writeInstruction(opcodes.BININT1, number, 1);
  }

  #writeFloat(value: number): void {
    const offset = this.#reserveBytes(9);
    this.#buffer[offset] = opcodes.BINFLOAT;
    this.#buffer.writeDoubleBE(value, offset + 1);
  }

  #writeGlobal({ module, name }: PyGlobal): void {
    this.#writeText(module);
    this.#writeText(name);
    this.writeByte(opcodes.STACK_GLOBAL);
  }

  /** Writes a memo reference to `value` and returns true, or returns false if the memo does not contain it. */
  #writeReference(value: object): boolean {
    const index = this.#memo?.get(value);
    if (index !== undefined) this.#writeShortestInstruction(opcodes.BINGET, opcodes.LONG_BINGET, index);
    return index !== undefined;
  }

  /**
   * Memoizes the top of the stack as `value`. If a cycle through the arguments of `value` has already constructed it,
   * replaces the top of the stack with that instance and returns false.
   */
  #memoizeValue(value: object): boolean {
    if (!this.#usesMemo) return true;
    this.#memo ??= new Map();
    if (this.#memo.has(value)) {
      this.writeByte(opcodes.POP);
      this.#writeReference(value);
      return false;
    }
    this.#memo.set(value, this.#memo.size);
    this.writeByte(opcodes.MEMOIZE);
    return true;
  }

  #writeContainer(value: object): void {
    if (value instanceof Map) {
      if (value instanceof PyOrderedDict) this.#writeBytes(EMPTY_ORDERED_DICT.bytes);
      else this.writeByte(opcodes.EMPTY_DICT);
      this.#memoizeValue(value);
      this.#writeEntries(value);
    } else if (value instanceof PyObject) {
      this.#writeObject(value);
    } else if (value instanceof PyTuple) {
      this.#writeTuple(value.items);
      if (value.items.length > 0) this.#memoizeValue(value);
    } else if (Array.isArray(value)) {
      this.writeByte(opcodes.EMPTY_LIST);
      this.#memoizeValue(value);
      if (value.length > 0) this.#writeItems(value, opcodes.APPENDS);
    } else if (value instanceof PyFrozenSet) {
      this.#writeItems(value, opcodes.FROZENSET);
      this.#memoizeValue(value);
    } else if (value instanceof Set) {
      this.writeByte(opcodes.EMPTY_SET);
      this.#memoizeValue(value);
      this.#writeItems(value, opcodes.ADDITEMS);
    } else {
      throw createTypeError(value);
    }
  }

  #writeItems(items: Iterable<unknown>, closingOpcode: number): void {
    this.writeByte(opcodes.MARK);
    for (const item of items) this.writeValue(item);
    this.writeByte(closingOpcode);
  }

  #writeEntries(entries: Map<unknown, unknown>): void {
    if (entries.size === 0) return;
    this.writeByte(opcodes.MARK);
    for (const [key, value] of entries) {
      this.writeValue(key);
      this.writeValue(value);
    }
    this.writeByte(opcodes.SETITEMS);
  }

  #writeTuple(items: unknown[]): void {
    if (items.length === 0) this.writeByte(opcodes.EMPTY_TUPLE);
    else this.#writeItems(items, opcodes.TUPLE);
  }

  #writeObject(object: PyObject): void {
    this.#writeGlobal(object.callable);
    this.#writeTuple(object.args);
    if (object.isNewObject && object.kwargs) {
      this.writeValue(object.kwargs);
      this.writeByte(opcodes.NEWOBJ_EX);
    } else {
      this.writeByte(object.isNewObject ? opcodes.NEWOBJ : opcodes.REDUCE);
    }
    if (!this.#memoizeValue(object)) return;
    if (object.listItems) this.#writeItems(object.listItems, opcodes.APPENDS);
    if (object.dictItems) this.#writeEntries(object.dictItems);
    if (object.state === undefined) return;
    this.writeValue(object.state);
    this.writeByte(opcodes.BUILD);
  }

  #writeArray(array: NdArray): void {
    const data = encodeElements(array);
    this.#writeBytes(EMPTY_ARRAY.bytes);
    this.#memoizeValue(array);
    this.#writeTuple([1n, new PyTuple(array.shape.map(BigInt)), DTYPE_FRAGMENTS.get(array.dtype), false, data]);
    this.writeByte(opcodes.BUILD);
  }
}

function createTypeError(value: unknown): InputError {
  return new InputError(
    `Cannot pickle ${inspect(value, { depth: 0, maxStringLength: 40 })}: its type has no Python equivalent.`,
  );
}

/** Encodes `value` as a pickle of protocol 4. Containers that are shared or cyclic keep their identity in Python. */
export function encodePickle(value: unknown): Buffer {
  const encoder = new Encoder(true);
  encoder.writeByte(opcodes.PROTO);
  encoder.writeByte(4);
  encoder.writeValue(value);
  encoder.writeByte(opcodes.STOP);
  return encoder.copyOutput();
}

/**
 * Encodes a constant once, for use in place of that value in any number of messages. A fragment does not use the memo,
 * so each occurrence is a separate object in Python, and `value` must not be cyclic.
 */
export function encodeFragment(value: unknown): PickleFragment {
  const encoder = new Encoder(false);
  encoder.writeValue(value);
  return new PickleFragment(encoder.copyOutput());
}

const EMPTY_ORDERED_DICT = encodeFragment(new PyObject(new PyGlobal('collections', 'OrderedDict'), []));
const EMPTY_ARRAY = encodeFragment(createEmptyArrayCall());
const DTYPE_FRAGMENTS = new Map(DTYPES.map((dtype) => [dtype, encodeFragment(createDtypeCall(dtype))]));
