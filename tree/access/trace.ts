import { AsyncLocalStorage } from 'node:async_hooks';
import type { ErrorKind } from '../base/errors.ts';

/** One bus operation. `verify` is the read-back of a write, and `post` a write that gets no reply. */
export interface BusEntry {
  readonly op: 'read' | 'verify' | 'write' | 'post';
  readonly addr: string;
  readonly data?: readonly string[];
  /** The word count of a failed read, which has no `data`. */
  readonly words?: number;
  /** The path of the first accessed node, relative to the board's root. */
  readonly at: string;
  readonly board?: string;
  /** Marks a read for an internal check, which a replay does not compare. */
  readonly auxiliary?: true;
  readonly error?: { readonly kind: ErrorKind; readonly reason: string };
}

export interface SleepEntry {
  readonly op: 'sleep';
  readonly seconds: number;
  readonly board?: string;
}

export type TraceEntry = BusEntry | SleepEntry;
export type Tracer = (entry: TraceEntry) => void;

const untracedScope = new AsyncLocalStorage<true>();

/**
 * Runs accesses without tracing them. Used for run ownership checks, which depend on other processes and cannot be
 * replayed.
 */
export function runWithoutTracing<T>(operation: () => T): T {
  return untracedScope.run(true, operation);
}

export const isUntraced = (): boolean => untracedScope.getStore() === true;

const auxiliaryScope = new AsyncLocalStorage<true>();

/**
 * Marks reads as auxiliary, for checks of a board's variant or state. Replay excludes them from the sequence, so adding
 * one does not invalidate stored traces.
 */
export function runAsAuxiliaryAccess<T>(operation: () => T): T {
  return auxiliaryScope.run(true, operation);
}

export const isAuxiliary = (): boolean => auxiliaryScope.getStore() === true;
