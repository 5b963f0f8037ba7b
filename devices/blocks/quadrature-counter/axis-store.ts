import { type AxisState, INITIAL_STATE } from './axis-state.ts';
import type { HomingLoss } from './losses.ts';

/** The storage of one axis's state. */
export interface AxisStore {
  /** True if other processes use the same storage. */
  readonly isShared: boolean;
  /** Returns the stored state. Throws an UnavailableError if the state is corrupt or unreadable. */
  load(): AxisState;
  /**
   * Applies `change` to the state, atomically across the host's processes. If `change` returns its argument, nothing is
   * written.
   */
  update(change: (state: AxisState) => AxisState): Promise<void>;
  /** Notifies processes that use another store for the same board. */
  publishLoss(loss: HomingLoss): void;
  /** Removes the alarm record after a homing, so that the record no longer blocks the runs of other processes. */
  removeAlarmRecord(): void;
}

/** The store of a board that no other process can access or identify. */
export class MemoryStore implements AxisStore {
  readonly isShared = false;
  private state = INITIAL_STATE;

  load(): AxisState {
    return this.state;
  }

  async update(change: (state: AxisState) => AxisState): Promise<void> {
    this.state = change(this.state);
  }

  publishLoss(): void {}

  removeAlarmRecord(): void {}
}
