import type { Clock } from '../base/clock.ts';
import type { MaybePromise } from '../base/maybe-promise.ts';
import type { CardLane } from '../transport/link-identity.ts';
import type { Stream } from '../transport/link.ts';
import type { Node, ReportCallback } from './node.ts';
import type { Value } from './value.ts';

/** The keys under which a board is claimed. Two boards that share a key are the same board. */
export interface BoardKeys {
  readonly keys: readonly string[];
  /** Whether other processes can access the board. */
  readonly isHostWide: boolean;
}

/** The board properties available to a map's callbacks. */
export interface BoardHandle {
  readonly type: string;
  readonly url: string;
  readonly emulated: boolean;
  readonly reach: 'card' | 'srp';
  /** The uptime counter, in seconds since the last restart, if the board has one. */
  readonly uptime: Node<number> | undefined;
  readonly readOnly: boolean;
  readonly exclusive: boolean;
  readonly hasStreams: boolean;
  /** Whether other processes can access the board. */
  readonly isHostWide: boolean;
  /** The lane of the PCIe card through which the board is accessed, if any. */
  readonly cardLane: CardLane | undefined;
  getKeys(): MaybePromise<BoardKeys>;
  /** Opens a stream, which the caller must close. Rejects with an UnavailableError if the link has no such stream. */
  openStream(channel: number, lane?: number): Promise<Stream>;
}

/**
 * The context passed to commands, hooks and software values. Paths are relative to the declaring device; `../` selects
 * the parent.
 */
export interface Context {
  readonly device: Node;
  /** The device's board, or undefined if the device belongs to no board. */
  readonly board: BoardHandle | undefined;
  /** Returns the board of the device `node`, if that board is in this process. */
  readonly boardOf: (node: Node) => BoardHandle | undefined;
  readonly clock: Clock;
  /** Abort signal that fires when the caller cancels or the tree closes. `sleep` and `exec` honor it. */
  readonly signal: AbortSignal;
  readonly get: <T extends Value = Value>(path: string) => Promise<T>;
  readonly set: (path: string, value: unknown) => Promise<void>;
  readonly exec: (path: string, argument?: unknown) => Promise<Value | undefined>;
  readonly sleep: (delayMs: number) => Promise<void>;
  readonly report: ReportCallback;
  /**
   * Registers a callback that runs when the tree closes, before its links close. Callbacks run in reverse registration
   * order.
   */
  readonly onClose: (release: () => MaybePromise<void>) => void;
}

/** Word-level access to a register space, for proxy implementations. The board's lock is held during each call. */
export interface RawRegisters {
  read(address: number, count: number): MaybePromise<Uint32Array>;
  write(address: number, words: Uint32Array): MaybePromise<void>;
}

/** Implements a register space with accesses to `outer`. `base` is the address of the proxied device's parent. */
export type Proxy = (outer: RawRegisters, base: number, clock: Clock) => RawRegisters;
