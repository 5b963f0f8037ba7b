import { InputError } from '../../base/errors.ts';
import { assertExpansionWithinLimits } from './expansion.ts';
import { createLimitError, DEFAULT_LIMITS, type PickleLimits, ResourceCounter } from './limits.ts';
import { decodeNumpyCall, decodeNumpyState } from './numpy.ts';
import * as opcodes from './opcodes.ts';
import { decodeInteger, decodeText } from './scalars.ts';
import { type NdArray, PyFrozenSet, PyGlobal, PyObject, PyOrderedDict, PyTuple } from './values.ts';

/** Represents a call whose callee is itself the result of a call, such as a bound method. */
const INDIRECT_CALL = new PyGlobal('operator', 'call');

/** The pickle stack machine, for one message. */
class Decoder {
  readonly #buffer: Buffer;
  readonly #limits: PickleLimits;
  readonly #counter: ResourceCounter;
  readonly #stack: unknown[] = [];
  /** The stack length at each open MARK. */
  readonly #marks: number[] = [];
  readonly #memo: unknown[] = [];
  #sharedObjects: Set<object> | undefined;
  /** The array for each `_reconstruct` call. The memo holds the call, since BUILD defines the array later. */
  #arrays: Map<object, NdArray> | undefined;
  #offset = 2;
  #opcodeOffset = 0;

  constructor(buffer: Buffer, limits: PickleLimits) {
    this.#buffer = buffer;
    this.#limits = limits;
    this.#counter = new ResourceCounter(limits);
  }

  decodeMessage(): unknown {
    for (;;) {
      this.#opcodeOffset = this.#offset;
      const opcode = this.#readUnsigned(1);
      if (opcode === opcodes.STOP) break;
      this.#executeOpcode(opcode);
    }
    if (this.#stack.length !== 1 || this.#marks.length > 0)
      throw this.#createError('STOP requires one value and no open MARK');
    if (this.#offset < this.#buffer.length) throw this.#createError('trailing data follows the STOP opcode');
    assertExpansionWithinLimits(this.#stack[0], this.#sharedObjects, this.#limits);
    return this.#stack[0];
  }

  #executeOpcode(opcode: number): void {
    switch (opcode) {
      case opcodes.MEMOIZE:
        if (this.#memo.length >= this.#counter.itemCount)
          throw this.#createError('the memo has more entries than there are values');
        return void this.#memo.push(this.#peekValue());
      case opcodes.SHORT_BINUNICODE:
        return this.#pushText(1);
      case opcodes.BINGET:
        return this.#pushMemoEntry(this.#readUnsigned(1));
      case opcodes.LONG_BINGET:
        return this.#pushMemoEntry(this.#readUnsigned(4));
      case opcodes.MARK:
        // Python pickles a recursive tuple twice, which can open two marks for each level.
        if (this.#marks.length >= 2 * this.#limits.maxDepth) throw createLimitError(this.#limits, 'maxDepth');
        return void this.#marks.push(this.#stack.length);
      case opcodes.BININT1:
        return this.#pushValue(BigInt(this.#readUnsigned(1)));
      case opcodes.BININT2:
        return this.#pushValue(BigInt(this.#readUnsigned(2)));
      case opcodes.BININT:
        return this.#pushValue(BigInt(this.#readUnsigned(4) | 0));
      case opcodes.BINFLOAT:
        return this.#pushValue(this.#buffer.readDoubleBE(this.#consumeBytes(8)));
      case opcodes.NONE:
        return this.#pushValue(null);
      case opcodes.NEWTRUE:
        return this.#pushValue(true);
      case opcodes.NEWFALSE:
        return this.#pushValue(false);
      case opcodes.EMPTY_DICT:
        return this.#pushObject(new Map());
      case opcodes.SETITEM:
        return this.#setItems(this.#popValues(2));
      case opcodes.SETITEMS:
        return this.#setItems(this.#popToMark());
      case opcodes.EMPTY_TUPLE:
        return this.#pushObject(new PyTuple([]));
      case opcodes.TUPLE1:
      case opcodes.TUPLE2:
      case opcodes.TUPLE3:
        return this.#pushObject(new PyTuple(this.#popValues(opcode - opcodes.TUPLE1 + 1)));
      case opcodes.TUPLE:
        return this.#pushObject(new PyTuple(this.#popToMark()));
      case opcodes.FRAME:
        // A frame is only a prefetch hint, so its length is checked and its opcodes are read as usual.
        this.#offset = this.#consumeBytes(this.#readUnsigned(8));
        return;
      case opcodes.EMPTY_LIST:
        return this.#pushObject([]);
      case opcodes.APPEND:
        return this.#appendItems(this.#popValues(1));
      case opcodes.APPENDS:
        return this.#appendItems(this.#popToMark());
      case opcodes.LONG1:
        return this.#pushInteger(1);
      case opcodes.LONG4:
        return this.#pushInteger(4);
      case opcodes.BINUNICODE:
        return this.#pushText(4);
      case opcodes.BINUNICODE8:
        return this.#pushText(8);
      case opcodes.SHORT_BINBYTES:
        return this.#pushBytes(1);
      case opcodes.BINBYTES:
        return this.#pushBytes(4);
      case opcodes.BINBYTES8:
      case opcodes.BYTEARRAY8:
        return this.#pushBytes(8);
      case opcodes.STACK_GLOBAL:
        return this.#pushGlobal();
      case opcodes.REDUCE:
        return this.#pushCall();
      case opcodes.NEWOBJ:
        return this.#pushNewObject(undefined);
      case opcodes.NEWOBJ_EX:
        return this.#pushNewObject(this.#popValue());
      case opcodes.BUILD:
        return this.#setState(this.#popValue());
      case opcodes.EMPTY_SET:
        return this.#pushObject(new Set());
      case opcodes.ADDITEMS:
        return this.#addItems(this.#popToMark());
      case opcodes.FROZENSET:
        return this.#pushObject(this.#fillSet(new PyFrozenSet(), this.#popToMark()));
      case opcodes.POP:
        return void this.#popValue();
      case opcodes.POP_MARK:
        return void this.#popToMark();
      default:
        throw this.#createError(`opcode 0x${opcode.toString(16).padStart(2, '0')} is not supported`);
    }
  }

  #createError(reason: string): InputError {
    return new InputError(`Invalid pickle at byte ${this.#opcodeOffset}: ${reason}.`);
  }

  /** Advances by `length` bytes, and returns the offset of the first. */
  #consumeBytes(length: number): number {
    const start = this.#offset;
    if (length > this.#buffer.length - start)
      throw this.#createError(`the message is truncated at ${this.#buffer.length} bytes`);
    this.#offset += length;
    return start;
  }

  /** Reads a little-endian integer of `size` bytes. A value above 2^53 is rounded, and exceeds every valid length. */
  #readUnsigned(size: number): number {
    const start = this.#consumeBytes(size);
    let value = 0;
    for (let index = start + size - 1; index >= start; index--) value = value * 256 + this.#buffer[index];
    return value;
  }

  #pushValue(value: unknown): void {
    this.#counter.countItems(1);
    this.#stack.push(value);
  }

  #pushObject(value: unknown): void {
    this.#counter.countObject();
    this.#pushValue(value);
  }

  #assertStackSize(count: number): void {
    if (this.#stack.length - (this.#marks.at(-1) ?? 0) < count) throw this.#createError('stack underflow');
  }

  #peekValue(): unknown {
    this.#assertStackSize(1);
    return this.#stack[this.#stack.length - 1];
  }

  #popValue(): unknown {
    this.#assertStackSize(1);
    return this.#stack.pop();
  }

  #popValues(count: number): unknown[] {
    this.#assertStackSize(count);
    return this.#stack.splice(-count);
  }

  #popToMark(): unknown[] {
    const mark = this.#marks.pop();
    if (mark === undefined) throw this.#createError('there is no open MARK');
    return this.#stack.splice(mark);
  }

  #pushText(lengthSize: number): void {
    const start = this.#consumeBytes(this.#readUnsigned(lengthSize));
    this.#pushValue(decodeText(this.#buffer, start, this.#offset));
  }

  #pushBytes(lengthSize: number): void {
    const start = this.#consumeBytes(this.#readUnsigned(lengthSize));
    this.#pushObject(new Uint8Array(this.#buffer.subarray(start, this.#offset)));
  }

  #pushInteger(lengthSize: number): void {
    const length = this.#readUnsigned(lengthSize);
    if (length > this.#limits.maxIntegerBytes) throw createLimitError(this.#limits, 'maxIntegerBytes');
    const start = this.#consumeBytes(length);
    this.#pushValue(decodeInteger(this.#buffer, start, this.#offset));
  }

  #pushMemoEntry(index: number): void {
    if (index >= this.#memo.length) throw this.#createError(`memo entry ${index} is not defined`);
    const value = this.#memo[index];
    if (typeof value !== 'object' || value === null) {
      this.#counter.countScalarReference(value);
      return this.#pushValue(value);
    }
    (this.#sharedObjects ??= new Set()).add(value);
    this.#pushValue(this.#arrays?.get(value) ?? value);
  }

  #appendItems(items: unknown[]): void {
    const target = this.#peekValue();
    const list = target instanceof PyObject ? (target.listItems ??= []) : target;
    if (!Array.isArray(list)) throw this.#createError('APPEND requires a list or an object');
    for (const item of items) list.push(item);
  }

  #setItems(items: unknown[]): void {
    const target = this.#peekValue();
    const dict = target instanceof PyObject ? (target.dictItems ??= new Map()) : target;
    if (!(dict instanceof Map)) throw this.#createError('SETITEM requires a dict or an object');
    if (items.length % 2 !== 0) throw this.#createError('SETITEMS has a key without a value');
    for (let index = 0; index < items.length; index += 2) {
      this.#counter.countKey(items[index], dict.size);
      dict.set(items[index], items[index + 1]);
    }
  }

  #addItems(items: unknown[]): void {
    const set = this.#peekValue();
    if (!(set instanceof Set) || set instanceof PyFrozenSet) throw this.#createError('ADDITEMS requires a set');
    this.#fillSet(set, items);
  }

  #fillSet(set: Set<unknown>, items: unknown[]): Set<unknown> {
    for (const item of items) {
      this.#counter.countKey(item, set.size);
      set.add(item);
    }
    return set;
  }

  #pushGlobal(): void {
    const name = this.#popValue();
    const module = this.#popValue();
    if (typeof module !== 'string' || typeof name !== 'string')
      throw this.#createError('STACK_GLOBAL requires two strings');
    this.#pushObject(new PyGlobal(module, name));
  }

  #popArguments(): unknown[] {
    const args = this.#popValue();
    if (!(args instanceof PyTuple)) throw this.#createError('the arguments of a call must be a tuple');
    return args.items;
  }

  #pushCall(): void {
    const args = this.#popArguments();
    const callable = this.#popValue();
    if (callable instanceof PyGlobal) {
      const value = decodeBuiltinCall(callable, args) ?? decodeNumpyCall(callable, args, this.#counter);
      return this.#pushObject(value ?? new PyObject(callable, args));
    }
    if (!(callable instanceof PyObject)) throw this.#createError('REDUCE requires a global or an object');
    this.#counter.countItems(args.length);
    this.#pushObject(new PyObject(INDIRECT_CALL, [callable, ...args]));
  }

  #pushNewObject(kwargs: unknown): void {
    const args = this.#popArguments();
    const callable = this.#popValue();
    if (!(callable instanceof PyGlobal)) throw this.#createError('NEWOBJ requires a global');
    const object = new PyObject(callable, args, undefined, true);
    if (kwargs instanceof Map) object.kwargs = kwargs;
    else if (kwargs !== undefined) throw this.#createError('the keyword arguments of NEWOBJ_EX must be a dict');
    this.#pushObject(object);
  }

  #setState(state: unknown): void {
    const target = this.#peekValue();
    // The state of an OrderedDict is its instance attributes, which a Map does not represent.
    if (target instanceof PyOrderedDict) return;
    if (!(target instanceof PyObject)) throw this.#createError('BUILD requires an object');
    const array = decodeNumpyState(target, state, this.#counter);
    if (array) {
      (this.#arrays ??= new Map()).set(target, array);
      this.#stack[this.#stack.length - 1] = array;
    } else {
      target.state = state;
    }
  }
}

/** Returns the value of a call of OrderedDict or bytearray as Python pickles them, or undefined for any other call. */
function decodeBuiltinCall({ module, name }: PyGlobal, args: unknown[]): unknown {
  if (module === 'collections' && name === 'OrderedDict' && args.length === 0) return new PyOrderedDict();
  if (module !== 'builtins' || name !== 'bytearray') return undefined;
  if (args.length === 0) return new Uint8Array();
  return args.length === 1 && args[0] instanceof Uint8Array ? args[0] : undefined;
}

/**
 * Decodes one pickle of protocol 4 or 5. Shared references keep their identity, so the result can be cyclic. It does
 * not reference `bytes`. Throws an InputError if the message is invalid or exceeds `limits`.
 */
export function decodePickle(bytes: Uint8Array, limits?: Partial<PickleLimits>): unknown {
  const allLimits = limits ? { ...DEFAULT_LIMITS, ...limits } : DEFAULT_LIMITS;
  if (bytes.length > allLimits.maxBytes) throw createLimitError(allLimits, 'maxBytes');
  if (bytes.length < 2 || bytes[0] !== opcodes.PROTO)
    throw new InputError('The message is not a pickle of protocol 4 or 5.');
  if (bytes[1] !== 4 && bytes[1] !== 5)
    throw new InputError(`The pickle protocol must be 4 or 5; received ${bytes[1]}.`);
  const buffer = Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return new Decoder(buffer, allLimits).decodeMessage();
}
