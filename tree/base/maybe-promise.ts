/**
 * A synchronous result or a promise. Emulated memory and a card's registers respond synchronously, and a promise for
 * each step would cost several times the access itself.
 */
export type MaybePromise<T> = T | Promise<T>;

/** Calls `next` with the result, synchronously unless `result` is a promise. */
export function andThen<T, R>(result: MaybePromise<T>, next: (value: T) => MaybePromise<R>): MaybePromise<R> {
  return result instanceof Promise ? result.then(next) : next(result);
}

/** `try`/`catch` for an `operation` that may throw or reject. */
export function tryCatch<T>(
  operation: () => MaybePromise<T>,
  recover: (error: unknown) => MaybePromise<T>,
): MaybePromise<T> {
  let result: MaybePromise<T>;
  try {
    result = operation();
  } catch (error) {
    return recover(error);
  }
  return result instanceof Promise ? result.catch(recover) : result;
}

/** `try`/`finally` for an `operation` that may throw or reject. If `cleanup` also fails, the error of `operation` is thrown. */
export function tryFinally<T>(operation: () => MaybePromise<T>, cleanup: () => MaybePromise<unknown>): MaybePromise<T> {
  const rethrowError = (error: unknown): never => {
    throw error;
  };
  const done = tryCatch(operation, (error) =>
    andThen(
      tryCatch(cleanup, () => {}),
      () => rethrowError(error),
    ),
  );
  return andThen(done, (result) => andThen(cleanup(), () => result));
}

/** Visits the items one after another, and stops at the first failure. */
export function forEachSequential<T>(
  items: readonly T[],
  visit: (item: T) => MaybePromise<unknown>,
): MaybePromise<void> {
  for (let index = 0; index < items.length; index++) {
    const result = visit(items[index]);
    if (result instanceof Promise) return visitRemainingItems(result, items.slice(index + 1), visit);
  }
  return undefined;
}

async function visitRemainingItems<T>(first: Promise<unknown>, rest: T[], visit: (item: T) => unknown): Promise<void> {
  await first;
  for (const item of rest) await visit(item);
}

/** Visits the items in order, with up to `concurrency` visits pending at a time. `visit` handles its own failures. */
export function forEachConcurrent<T>(
  items: readonly T[],
  concurrency: number,
  visit: (item: T) => MaybePromise<void>,
): MaybePromise<void> {
  let nextIndex = 0;
  const runWorker = async (first: Promise<void>): Promise<void> => {
    await first;
    while (nextIndex < items.length) await visit(items[nextIndex++]);
  };
  const workers: Promise<void>[] = [];
  while (nextIndex < items.length && workers.length < concurrency) {
    const result = visit(items[nextIndex++]);
    if (result instanceof Promise) workers.push(runWorker(result));
  }
  return workers.length > 0 ? Promise.all(workers).then(() => {}) : undefined;
}
