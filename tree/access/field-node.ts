import { type ScampError, asScampError } from '../base/errors.ts';
import { type MaybePromise, andThen, forEachSequential, tryFinally } from '../base/maybe-promise.ts';
import { getBoardRoot } from '../model/boards.ts';
import { decode, encode, packBits, getWordCount, getElementPosition, listWordRuns } from '../model/codec.ts';
import { coerce } from '../model/coerce.ts';
import { getConfirmer } from '../model/confirmation.ts';
import type { FieldDefinition, WriteHook } from '../model/definition.ts';
import { isSimpleField } from '../model/fields.ts';
import type { NodeInfo } from '../model/info.ts';
import type { Value } from '../model/value.ts';
import { isTrigger } from '../model/word-layout.ts';
import { NOT_EXCLUSIVE } from './bank.ts';
import type { DeviceNode } from './device-node.ts';
import { LocalNode } from './local-node.ts';
import type { Space } from './space.ts';
import type { ReadRequest } from './spans.ts';
import { checkChange, createWordChange, writeWord } from './word-change.ts';
import { checkFieldWrite, isClaimCheckRequired } from './write-guard.ts';

const RESOLVED_PROMISE = Promise.resolve();

/** Bits of one or more registers: a value, or a command that writes them. */
export class FieldNode extends LocalNode {
  readonly definition: FieldDefinition;
  readonly address: number;
  readonly space: Space;
  readonly wordCount: number;
  readonly beforeWrite: WriteHook | undefined;

  constructor(name: string, device: DeviceNode, definition: FieldDefinition, space: Space) {
    super(name, device);
    this.definition = definition;
    this.address = device.address + definition.offset;
    this.space = space;
    this.wordCount = getWordCount(definition);
    this.beforeWrite = device.definition.beforeWrite?.[name];
  }

  get traceLabel(): string {
    const { root, options } = this.space.board;
    const { path } = options.addressSpace ? getBoardRoot(root) : root;
    return path ? this.path.slice(path.length + 1) : this.path;
  }

  /** Reads the value. A single-word field uses a fast path without a ReadPlan. */
  override get(): Promise<Value> {
    const { space } = this;
    const { lock } = space.board;
    const hasSideEffect = this.info.readChanges === true;
    if (this.wordCount > 1 || !space.isDirect || !lock.isAvailable(hasSideEffect) || this.getAccessError('get')) {
      return super.get();
    }
    const words = space.read(this.address, 1, this);
    if (!(words instanceof Promise)) return Promise.resolve(this.decodeAndRecordValue(words));
    const value = words.then(
      (readWords) => this.decodeAndRecordValue(readWords),
      (error) => this.throwWithLocation(error),
    );
    return Promise.resolve(lock.run(() => value, hasSideEffect));
  }

  override set(input: unknown): Promise<void> {
    if (this.wordCount > 1 || this.getAccessError('set')) return super.set(input);
    if (this.definition.confirm !== undefined && getConfirmer()) return super.set(input);
    try {
      const value = coerce(this.definition, input, this.path);
      const change = createWordChange(this, encode(this.definition, value)[0]);
      const written = this.space.runLockedWrite(() =>
        isClaimCheckRequired(this.space.board)
          ? andThen(checkFieldWrite(this, value), () => writeWord(this.space, change))
          : writeWord(this.space, change),
      );
      const done = andThen(written, () => {
        this.space.board.acknowledgeRestart();
        this.recordValue(value, this.tree.clock.nowMs());
      });
      return done instanceof Promise ? done.catch((error) => this.throwWithLocation(error)) : RESOLVED_PROMISE;
    } catch (error) {
      return RESOLVED_PROMISE.then(() => this.throwWithLocation(error));
    }
  }

  /** Runs the command. A pulse writes 0 even if its first write failed, since that write may have been applied. */
  async runCommand(): Promise<void> {
    const { command, value = 1 } = this.definition;
    const writeRawValue = (raw: number): MaybePromise<void> => {
      const changes = packBits(this.definition, raw).map((part) => createWordChange(this, part));
      for (const change of changes) checkChange(this.space, change);
      return forEachSequential(changes, (change) => writeWord(this.space, change));
    };
    const writePulse = (): MaybePromise<void> =>
      tryFinally(
        () => writeRawValue(value),
        () => writeRawValue(0),
      );
    try {
      await this.space.runLockedWrite(() =>
        andThen(checkFieldWrite(this, value), command === 'pulse' ? writePulse : () => writeRawValue(value)),
      );
    } catch (error) {
      throw this.addLocation(asScampError(error));
    }
  }

  async readWords(): Promise<number[]> {
    return Array.from(await this.space.runRead(() => this.fetchWords(), this.info.readChanges === true));
  }

  /** Reads the value without acquiring the board's lock, which the caller must hold. */
  async readWithLockHeld(): Promise<Value> {
    return decode(this.definition, await this.fetchWords(), 0);
  }

  /** Returns one request for each run of consecutive words, since the words between ranges or elements may be unmapped. */
  getReadRequests(): ReadRequest[] {
    const { address } = this;
    if (this.wordCount === 1) return [{ address, count: 1, origin: this }];
    return listWordRuns(this.definition).map(({ index, count }) => ({
      address: address + 4 * index,
      count,
      origin: this,
    }));
  }

  createElement(index: number): FieldNode {
    const { offset, bit } = getElementPosition(this.definition, index);
    const position = { offset: this.definition.offset + offset, bit, length: undefined, stride: undefined };
    return new FieldNode(`${this.name}[${index}]`, this.device, { ...this.definition, ...position }, this.space);
  }

  addLocation(error: ScampError, address = this.address): ScampError {
    return error.withLocation({ path: this.path, address, link: this.space.board.url });
  }

  protected createInfo(): NodeInfo {
    const { definition: field, address, space } = this;
    const { indirect, viaProxy, unavailable, config } = this.device.info;
    const isBanked = field.selector !== undefined;
    const readChanges = space.layouts.hasFieldReadSideEffect(this) || undefined;
    if (isSimpleField(field) && !indirect && !unavailable && !readChanges) {
      const { description, type, access, bit, bits } = field;
      return {
        kind: 'field',
        description,
        type,
        access,
        address,
        bit,
        bits,
        config: config !== false && access !== 'ro',
      };
    }
    return {
      kind: field.command ? 'command' : 'field',
      description: field.description,
      type: field.type,
      access: field.command ? undefined : field.access,
      address,
      bit: field.bit,
      bits: field.bits,
      length: field.length,
      stride: field.stride,
      ranges: field.ranges,
      byteOrder: field.byteOrder,
      bitOrder: field.bitOrder,
      encoding: field.encoding,
      value: field.value,
      bulk: field.bulk,
      enum: field.enum,
      enumAliases: field.enumAliases,
      fraction: field.fraction,
      signed: field.signed,
      min: field.min,
      max: field.max,
      units: field.units,
      format: field.format,
      effect: field.effect,
      volatile: field.volatile,
      reset: field.reset,
      counter: field.counter,
      hidden: field.hidden,
      confirm: field.confirm,
      losesHome: field.losesHome,
      appliedBy: field.appliedBy,
      clearedBy: field.clearedBy,
      safe: field.safe,
      alarm: field.alarm?.severity,
      config: config !== false && (field.config ?? (field.access !== 'ro' && !isBanked && !isTrigger(field))),
      readChanges,
      indirect: indirect || isBanked || undefined,
      viaProxy,
      unavailable: unavailable ?? (isBanked && !space.board.exclusive ? NOT_EXCLUSIVE : undefined),
    };
  }

  /** Reads the field's words. The words in its gaps are not read, and are 0 in the result. */
  private async fetchWords(): Promise<Uint32Array> {
    const words = new Uint32Array(this.wordCount);
    for (const { address, count } of this.getReadRequests()) {
      words.set(await this.space.read(address, count, this), (address - this.address) / 4);
    }
    return words;
  }

  private decodeAndRecordValue(words: Uint32Array): Value {
    const value = decode(this.definition, words, 0);
    this.recordValue(value, this.tree.clock.nowMs());
    return value;
  }

  private throwWithLocation(thrown: unknown): never {
    const error = asScampError(thrown);
    if (error.kind === 'input') throw error;
    const locatedError = this.addLocation(error);
    if (error.kind !== 'refused') this.recordFailure(locatedError);
    throw locatedError;
  }
}
