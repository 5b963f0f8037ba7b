import type { Clock } from '../base/clock.ts';
import { type MaybePromise, andThen, tryFinally } from '../base/maybe-promise.ts';
import type { Proxy, RawRegisters } from '../model/context.ts';
import type { Board } from './board.ts';
import { Layouts } from './layouts.ts';
import type { AccessOrigin } from './port.ts';

/** The last written `bits` of an unreadable word. `known` masks the bits that are valid. */
export interface ShadowWord {
  readonly known: number;
  readonly bits: number;
}

/** An address space: registers that share one access path. The base class accesses the board's bus directly. */
export class Space {
  readonly board: Board;
  readonly layouts: Layouts;
  /** True if a read requires no write, and therefore no host lock. */
  readonly isDirect: boolean = true;
  private readonly shadowWordsByAddress = new Map<number, ShadowWord>();
  private lastRestartCount = 0;

  constructor(board: Board, layouts = new Layouts()) {
    this.board = board;
    this.layouts = layouts;
  }

  get maxWords(): number {
    return this.board.port.bus.maxWords;
  }

  get depth(): number {
    return this.board.port.bus.depth;
  }

  /** The values written to unreadable words since the board's last restart, by address. */
  get shadowWords(): Map<number, ShadowWord> {
    if (this.lastRestartCount !== this.board.restartCount) this.shadowWordsByAddress.clear();
    this.lastRestartCount = this.board.restartCount;
    return this.shadowWordsByAddress;
  }

  read(
    address: number,
    count: number,
    origin: AccessOrigin,
    op: 'read' | 'verify' = 'read',
  ): MaybePromise<Uint32Array> {
    const { layouts } = this;
    return this.board.port.read(address, count, origin, op, !layouts.hasReadSideEffect(address, count), layouts);
  }

  write(address: number, words: Uint32Array, origin: AccessOrigin, posted = false): MaybePromise<void> {
    return this.board.port.write(address, words, origin, posted);
  }

  /** Makes the registers accessible for the duration of `operation`. The caller holds the board's lock. */
  withAccess<T>(operation: () => MaybePromise<T>): MaybePromise<T> {
    return operation();
  }

  /**
   * Checks write access, acquires the host lock, and calls `withAccess`. The caller holds the board's lock, and
   * releases both locks.
   */
  withWriteAccess<T>(operation: () => MaybePromise<T>): MaybePromise<T> {
    const { board } = this;
    const permitted = board.checkWriteAccess();
    const { hostLock } = board;
    const ready = hostLock ? andThen(permitted, () => hostLock.acquire()) : permitted;
    return ready instanceof Promise ? ready.then(() => this.withAccess(operation)) : this.withAccess(operation);
  }

  /** Runs one write after every earlier operation on the board, and while no other process writes. */
  runLockedWrite<T>(operation: () => MaybePromise<T>): MaybePromise<T> {
    const { lock, hostLock } = this.board;
    const enterSpace = (): MaybePromise<T> => this.withWriteAccess(operation);
    return lock.run(hostLock ? () => tryFinally(enterSpace, () => hostLock.release()) : enterSpace);
  }

  /** Runs a read after every earlier write and before every later one. Reads without a side effect may overlap. */
  runRead<T>(operation: () => MaybePromise<T>, hasSideEffect: boolean): MaybePromise<T> {
    return this.isDirect ? this.board.lock.run(operation, hasSideEffect) : this.runLockedWrite(operation);
  }
}

/** Registers behind a proxy, such as an I2C master. */
export class ProxySpace extends Space {
  override readonly isDirect = false;
  private readonly outer: Space;
  private readonly inner: RawRegisters;
  private origin: AccessOrigin = { traceLabel: '' };

  constructor(outer: Space, proxy: Proxy, base: number, clock: Clock) {
    super(outer.board);
    this.outer = outer;
    const raw: RawRegisters = {
      read: (address, count) => outer.read(address, count, this.origin),
      write: (address, words) => outer.write(address, words, this.origin),
    };
    this.inner = proxy(raw, base, clock);
  }

  override get depth(): number {
    return 1;
  }

  override read(address: number, count: number, origin: AccessOrigin): MaybePromise<Uint32Array> {
    this.origin = origin;
    return this.inner.read(address, count);
  }

  override write(address: number, words: Uint32Array, origin: AccessOrigin): MaybePromise<void> {
    this.origin = origin;
    return this.inner.write(address, words);
  }

  override withAccess<T>(operation: () => MaybePromise<T>): MaybePromise<T> {
    return this.outer.withAccess(operation);
  }
}
