import { InputError } from '../../../tree/base/errors.ts';
import type { Context, Node } from '../../../tree/model/index.ts';
import type { TriggerCounters } from './dead-time.ts';
import { openMiniCounters } from './mini-counters.ts';
import type { Plan } from './plan.ts';
import type { Run } from './run.ts';
import type { TriggerMaster, TriggerMasterClass } from './trigger-master.ts';
import { TICKS_PER_BUCKET } from '../../timing/buckets.ts';
import { ANY_DESTINATION, type Rate } from '../../timing/rates.ts';
import { MESSAGE_HEADER_MASK, MESSAGE_MODE_MASK, MessageMode } from '../../timing/transitions.ts';
import { type EventPipeline, getTriggerBufferPath } from '../event-pipeline.ts';

/** Trigger master that uses the XpmMini block of a stand-alone board. */
export class MiniMaster implements TriggerMaster {
  readonly name = 'XpmMini';
  readonly canYield = false;
  private readonly mini: Node;
  private readonly pause: Node<boolean>;

  constructor(board: Node, pipeline: EventPipeline) {
    this.mini = board.node(`${pipeline.timingRx}.XpmMiniWrapper.XpmMini`);
    this.pause = board.node<boolean>(`${getTriggerBufferPath(pipeline)}.XpmPause`);
  }

  checkPlan({ mask, main, receivers }: Plan): void {
    if (receivers.length > 1 || mask !== 1) {
      throw new InputError(
        `Without an XPM, a run requires one stand-alone board in group 0 (group mask 1); received ${receivers.length} receiver(s) and group mask ${mask}.`,
      );
    }
    if (!main.spacing) throw new InputError(`XpmMini supports only fixed trigger rates; received ${main.rate.name}.`);
  }

  async canMerge(): Promise<boolean> {
    return false;
  }

  allocateGroups({ mask }: Plan): Promise<void> {
    return this.setTriggers(mask, false);
  }

  async isAllocated(): Promise<boolean> {
    return true;
  }

  /** XpmMini is not shared, so there is nothing to release. */
  async deallocateGroups(): Promise<void> {}

  connect(): Promise<void> {
    return this.mini.node('HwEnable').set(true);
  }

  configure({ main: { rate, l0Delay } }: Plan): Promise<void> {
    return this.mini.setAll({
      HwEnable: true,
      Config_L0Select_RateSel: rate.name,
      Config_L0Select_DestSel: ANY_DESTINATION,
      Pipeline_Depth_Clks: TICKS_PER_BUCKET * l0Delay,
      Pipeline_Depth_Fids: l0Delay,
    });
  }

  async isConfigured({ main: { rate, l0Delay } }: Plan): Promise<boolean> {
    const rateNode = this.mini.node('Config_L0Select_RateSel');
    const [rateLabel, depth] = await Promise.all([rateNode.get(), this.mini.node('Pipeline_Depth_Fids').get()]);
    return rateLabel === rateNode.check(rate.name) && depth === l0Delay;
  }

  isPauseEnabled(): Promise<boolean> {
    return this.mini.node<boolean>('HwEnable').get();
  }

  async resetCounts(): Promise<void> {
    await this.mini.node('Config_L0Select_Reset').exec();
  }

  /**
   * Sends `header` in forced mode, the only usable mode: XpmMini has no `wait` bit, and with the `drop` bit set the
   * firmware treats the message's inhibit as dead time and always drops the message. `drop` mode is therefore
   * implemented here: the message is skipped while the receiver asserts pause.
   */
  async sendMessage(_: Plan, header: number): Promise<void> {
    if ((header & MESSAGE_MODE_MASK) === MessageMode.drop && (await this.pause.get())) return;
    await this.mini.node('SendTransition').exec(header & MESSAGE_HEADER_MASK);
  }

  setTriggers(_: number, enabled: boolean): Promise<void> {
    return this.mini.node('Config_L0Select_Enabled').set(enabled);
  }

  setRate(_: number, rate: Rate): Promise<void> {
    return this.mini.node('Config_L0Select_RateSel').set(rate.name);
  }

  /** XpmMini has no step counter: run control disables triggers when the readout reaches the event count. */
  async setAcceptLimit(): Promise<void> {}

  areTriggersEnabled(): Promise<boolean> {
    return this.mini.node<boolean>('Config_L0Select_Enabled').get();
  }

  async openCounters({ clock }: Context, _: Plan, { shotCounters }: Run): Promise<TriggerCounters> {
    return openMiniCounters(clock, this.mini, () => shotCounters[0].collisionCount);
  }

  async readDeadTimeCause(): Promise<string> {
    return '';
  }
}

/** Returns the trigger master class of the boards that have `pipeline`. */
export const bindMiniMaster = (pipeline: EventPipeline): TriggerMasterClass =>
  class extends MiniMaster {
    constructor(board: Node) {
      super(board, pipeline);
    }
  };
