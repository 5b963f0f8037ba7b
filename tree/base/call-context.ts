// Asynchronous context of the current operation: the requesting client, and the mode of its writes.
import { AsyncLocalStorage } from 'node:async_hooks';

const clientName = new AsyncLocalStorage<string>();
const transientScope = new AsyncLocalStorage<true>();
const cleanupScope = new AsyncLocalStorage<true>();

export function runForClient<T>(name: string, operation: () => T): T {
  return clientName.run(name, operation);
}

/** Returns the name of the requesting client, or undefined if the operation started in this process. */
export function getClientName(): string | undefined {
  return clientName.getStore();
}

/** Runs the steps of a sequence's `finally` in cleanup mode, in which they may revert only this process's changes. */
export function runAsCleanup<T>(operation: () => T): T {
  return cleanupScope.run(true, operation);
}

export const isCleanupActive = (): boolean => cleanupScope.getStore() === true;

/** Runs writes that derive from one request's options, which a server must not save. */
export function runAsTransientWrite<T>(operation: () => T): T {
  return transientScope.run(true, operation);
}

export const isTransientWrite = (): boolean => transientScope.getStore() === true;
