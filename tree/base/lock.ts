import { AsyncLocalStorage } from 'node:async_hooks';
import type { MaybePromise } from './maybe-promise.ts';

interface Waiter {
  readonly isExclusive: boolean;
  readonly grant: () => void;
  next: Waiter | undefined;
}

/** The nested locks that the current asynchronous context may use. */
const nestedScope = new AsyncLocalStorage<ReadonlySet<Lock>>();

/**
 * A readers-writer lock that is granted in the order of the calls. An uncontended synchronous operation
 * allocates no promise.
 */
export class Lock {
  private holderCount = 0;
  private isExclusive = false;
  private firstWaiter: Waiter | undefined;
  private lastWaiter: Waiter | undefined;
  /** Orders the operations that the holder starts under `runWithNestedLocks`. */
  private nested: Lock | undefined;

  /** Queues on all of `locks` in one step, so two such calls cannot deadlock. */
  static async runWithLocks<T>(locks: Iterable<Lock>, operation: () => MaybePromise<T>): Promise<T> {
    const effectiveLocks = Array.from(new Set(locks), (lock) => lock.getEffectiveLock());
    const grants = effectiveLocks.map((lock) => lock.acquire(true));
    for (const grant of grants) if (grant) await grant;
    try {
      return await operation();
    } finally {
      for (const lock of effectiveLocks) lock.release();
    }
  }

  /**
   * Runs `operation` with reentrant access to `locks`, which the caller must hold exclusively. Lock requests from
   * `operation` run before the queued requests. Requests made after `operation` settles, such as from a timer, are
   * queued normally.
   */
  static async runWithNestedLocks<T>(locks: Iterable<Lock>, operation: () => MaybePromise<T>): Promise<T> {
    const nestedByOuter = new Map(Array.from(locks, (lock) => [lock.getEffectiveLock(), new Lock()]));
    for (const [outer, nested] of nestedByOuter) outer.nested = nested;
    try {
      return await nestedScope.run(new Set([...(nestedScope.getStore() ?? []), ...nestedByOuter.values()]), operation);
    } finally {
      const nestedLocks = [...nestedByOuter.values()];
      while (nestedLocks.some((lock) => lock.isHeld)) await Lock.runWithLocks(nestedLocks, () => {});
      for (const outer of nestedByOuter.keys()) outer.nested = undefined;
    }
  }

  get isHeld(): boolean {
    return this.holderCount > 0;
  }

  /** Whether `run` would start its operation synchronously. */
  isAvailable(isExclusive: boolean): boolean {
    return this.holderCount === 0 || !(isExclusive || this.isExclusive || this.firstWaiter);
  }

  /** Runs `operation` under the lock. Non-exclusive operations may run concurrently. */
  run<T>(operation: () => MaybePromise<T>, isExclusive = true): MaybePromise<T> {
    const lock = this.getEffectiveLock();
    if (lock !== this) return lock.run(operation, isExclusive);
    const grant = this.acquire(isExclusive);
    return grant ? grant.then(() => this.runAndReleaseLock(operation)) : this.runAndReleaseLock(operation);
  }

  /** Like an exclusive `run`, but `operation` never starts synchronously, and its exception becomes a rejection. */
  enqueue<T>(operation: () => MaybePromise<T>): Promise<T> {
    return this.run(() => Promise.resolve().then(operation)) as Promise<T>;
  }

  /** Waits for every exclusive operation that was requested earlier. */
  waitForIdle(): MaybePromise<void> {
    return this.run(() => {}, false);
  }

  private getEffectiveLock(): Lock {
    return this.nested && nestedScope.getStore()?.has(this.nested) ? this.nested.getEffectiveLock() : this;
  }

  private acquire(isExclusive: boolean): Promise<void> | undefined {
    if (this.isAvailable(isExclusive)) {
      this.holderCount++;
      this.isExclusive = isExclusive;
      return undefined;
    }
    return new Promise((grant) => {
      const waiter = { isExclusive, grant, next: undefined };
      if (this.lastWaiter) this.lastWaiter.next = waiter;
      else this.firstWaiter = waiter;
      this.lastWaiter = waiter;
    });
  }

  private runAndReleaseLock<T>(operation: () => MaybePromise<T>): MaybePromise<T> {
    let result: MaybePromise<T> | undefined;
    try {
      result = operation();
      return result instanceof Promise ? result.finally(() => this.release()) : result;
    } finally {
      if (!(result instanceof Promise)) this.release();
    }
  }

  private release(): void {
    this.holderCount--;
    while (this.firstWaiter && (this.holderCount === 0 || !(this.isExclusive || this.firstWaiter.isExclusive))) {
      const waiter = this.firstWaiter;
      this.firstWaiter = waiter.next;
      this.holderCount++;
      this.isExclusive = waiter.isExclusive;
      waiter.grant();
    }
    if (!this.firstWaiter) this.lastWaiter = undefined;
  }
}
