// The interface to the source of a run's triggers and transitions.
import type { Context, Node } from '../../../tree/model/index.ts';
import type { Rate } from '../../timing/rates.ts';
import type { TriggerCounters } from './dead-time.ts';
import type { Plan } from './plan.ts';
import type { Run } from './run.ts';

declare module '../../../tree/model/definition.ts' {
  interface BoardDefinition {
    /** The board's trigger master definition; defined if the board can generate triggers. */
    readonly triggerMaster?: TriggerMasterDefinition;
  }
}

export type TriggerMasterClass = new (board: Node) => TriggerMaster;

export interface TriggerMasterDefinition {
  /**
   * Scope of the triggers: `rig` for every receiver, as with an XPM; `board` for the master's board only, in a rig with
   * no XPM.
   */
  readonly scope: 'rig' | 'board';
  readonly load: () => Promise<TriggerMasterClass>;
}

/** The expected XPM port, link ID and group of a receiver. */
export interface PortBinding {
  readonly name: string;
  readonly port: number;
  readonly id: number;
  readonly group: number;
}

export interface TriggerMaster {
  readonly name: string;
  /** True if the master can send low-priority messages, which the policy `yield` requires. */
  readonly canYield: boolean;
  /** Throws if `plan` is unsupported. Writes no register. */
  checkPlan(plan: Plan): void;
  canMerge(): Promise<boolean>;
  allocateGroups(plan: Plan): Promise<void>;
  /** Reads whether the groups are still allocated. A restart clears the allocation. */
  isAllocated(plan: Plan): Promise<boolean>;
  deallocateGroups(plan: Plan): Promise<void>;
  connect(plan: Plan, bindings: readonly PortBinding[]): Promise<void>;
  configure(plan: Plan, merge: boolean): Promise<void>;
  /** Reads whether the groups still have the rates and delays of `plan`. */
  isConfigured(plan: Plan): Promise<boolean>;
  /** Whether a pause on `port` causes dead time in `group`. */
  isPauseEnabled(port: number, group: number): Promise<boolean>;
  resetCounts(plan: Plan): Promise<void>;
  /** Sends a message to the groups of `plan`. `header` includes the message mode. */
  sendMessage(plan: Plan, header: number): Promise<void>;
  setTriggers(mask: number, enabled: boolean): Promise<void>;
  setRate(group: number, rate: Rate): Promise<void>;
  /** Makes the firmware disable triggers after `accepts` accepts of the main group, if supported. */
  setAcceptLimit(plan: Plan, accepts: number | undefined): Promise<void>;
  areTriggersEnabled(group: number): Promise<boolean>;
  /** Opens the main group's counters, after `resetCounts`. Returns undefined if they cannot be read. */
  openCounters(context: Context, plan: Plan, run: Run): Promise<TriggerCounters | undefined>;
  /** Returns the cause of the main group's dead time, or an empty string if it is unknown. */
  readDeadTimeCause(plan: Plan): Promise<string>;
}
