import { UnavailableError } from '../base/errors.ts';
import { type MaybePromise, andThen, forEachSequential } from '../base/maybe-promise.ts';
import { HostMutex } from '../base/host-lock.ts';
import type { BoardKeys } from '../model/context.ts';

/** Lock acquisition timeout. It exceeds the duration of an access to an unresponsive board, including the retry. */
const LOCK_TIMEOUT_MS = 10_000;

/**
 * Prevents other scamp processes on the host from writing to a board, selecting its banks or using its proxies.
 * The caller must hold `Board.lock` exclusively.
 */
export class BoardHostLock {
  private readonly getKeys: () => MaybePromise<BoardKeys>;
  private readonly timeoutMs: number;
  private readonly mutexes = new Map<string, HostMutex>();
  private readonly heldMutexes: HostMutex[] = [];
  private pinCount = 0;

  constructor(getKeys: () => MaybePromise<BoardKeys>, timeoutMs = LOCK_TIMEOUT_MS) {
    this.getKeys = getKeys;
    this.timeoutMs = timeoutMs;
  }

  /**
   * Acquires the host lock, unless it is already held. The caller must call `release`, even after a failure. Every key
   * is locked, since a process whose map has no serial number identifies the board by its link only. The link key is
   * always locked before the serial number key, so two processes cannot deadlock.
   */
  acquire(): MaybePromise<void> {
    if (this.heldMutexes.length > 0) return undefined;
    return andThen(this.getKeys(), ({ keys }) => forEachSequential(keys, (key) => this.acquireKey(key)));
  }

  /** Acquires the host lock, and suspends `release` until the result is disposed. */
  async pin(): Promise<Disposable> {
    try {
      await this.acquire();
    } catch (error) {
      this.release();
      throw error;
    }
    this.pinCount++;
    return {
      [Symbol.dispose]: () => {
        this.pinCount--;
        this.release();
      },
    };
  }

  release(): void {
    if (this.pinCount > 0) return;
    while (this.heldMutexes.length > 0) this.heldMutexes.pop()?.release();
  }

  private acquireKey(key: string): MaybePromise<void> {
    const mutex = this.mutexes.getOrInsertComputed(key, () => new HostMutex(`registers ${key}`));
    return andThen(mutex.acquire(this.timeoutMs), (isAcquired) => {
      if (isAcquired) return void this.heldMutexes.push(mutex);
      return mutex.describeHolder().then((holder) => {
        throw new UnavailableError(`The board's registers have been locked for ${this.timeoutMs} ms by ${holder}.`);
      });
    });
  }
}
