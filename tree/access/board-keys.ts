import { BusError, asScampError } from '../base/errors.ts';
import type { MaybePromise } from '../base/maybe-promise.ts';
import type { BoardKeys } from '../model/context.ts';
import { getLinkIdentity } from '../transport/link-identity.ts';
import type { Board } from './board.ts';
import type { FieldNode } from './field-node.ts';
import { runWithoutTracing } from './trace.ts';

let privateBoardCount = 0;

/** Identifies a board: by its link and, where it has one, by its serial number, which is the same on all of its links. */
export class BoardKeyCache {
  private readonly board: Board;
  private cached: BoardKeys | undefined;

  constructor(board: Board) {
    this.board = board;
    if (!board.isHostWide) this.cached = { keys: [`private ${++privateBoardCount}`], isHostWide: false };
  }

  getKeys(): MaybePromise<BoardKeys> {
    return this.cached ?? this.readKeys(false);
  }

  /**
   * Returns the board keys. Throws if the serial number read times out, since a lock on the link key alone would not
   * exclude other links.
   */
  requireKeys(): MaybePromise<BoardKeys> {
    return this.cached ?? this.readKeys(!this.board.options.force);
  }

  /** Clears the cached keys, since a different board may be connected to the link after an outage. */
  invalidate(): void {
    if (this.board.isHostWide) this.cached = undefined;
  }

  private async readKeys(isReplyRequired: boolean): Promise<BoardKeys> {
    const { url, definition } = this.board;
    const keys = [await getLinkIdentity(url, definition.reach)];
    const result = { keys, isHostWide: true };
    try {
      const serialNumber = await this.readSerialNumber();
      if (serialNumber !== undefined) keys.push(`serial number ${serialNumber}`);
    } catch (error) {
      // An unresponsive board is identified by its link only, and that result is not cached.
      if (!(asScampError(error) instanceof BusError)) {
        if (isReplyRequired) throw error;
        return result;
      }
    }
    return (this.cached = result);
  }

  /** Reads the serial number. Skips a simulator, which has none and takes 0.5 s for each read. */
  private async readSerialNumber(): Promise<bigint | undefined> {
    const { definition, root, options } = this.board;
    const source = definition.identity?.serialNumber;
    if (!source || options.simulated) return undefined;
    const field = root.node(source.path) as FieldNode;
    const serialNumber = BigInt((await runWithoutTracing(() => field.readWithLockHeld())) as number | bigint);
    return source.isUnique(serialNumber) ? serialNumber : undefined;
  }
}
