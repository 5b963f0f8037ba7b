import { ExpectationError } from '../../tree/base/errors.ts';
import type { Node } from '../../tree/model/index.ts';
import { NO_XPM, isXpmPort } from '../blocks/message-aligner/message-aligner.ts';
import { NO_TIMING_LINK } from '../blocks/timing-receiver/timing-receiver.ts';
import type { ReceiverLayout } from './layout.ts';
import type { ReceiverPlan } from './run-control/plan.ts';

/** The part of a Detector that is common to boards with l2si-core's timing receiver and TriggerEventBuffer. */
export abstract class TimingDetector {
  readonly board: Node;
  readonly layout: ReceiverLayout;
  readonly buffer: Node;
  /** The most significant byte of the link id. */
  protected abstract readonly linkKind: number;

  constructor(board: Node, layout: ReceiverLayout, buffer: Node) {
    this.board = board;
    this.layout = layout;
    this.buffer = buffer;
  }

  async findPort(isStandAlone: boolean): Promise<number> {
    const throwFault = (reason: string): never => {
      throw new ExpectationError(reason, { path: this.layout.name });
    };
    const isTimingInternal = await this.isTimingInternal();
    if (isStandAlone && !isTimingInternal)
      throwFault('The rig has no XPM, so the board must use internal timing. Run `scamp run bringup` first.');
    if (!isStandAlone && isTimingInternal)
      throwFault("The board uses internal timing instead of the rig's XPM. Run the board's BringUp.");
    if (!(await this.buffer.node('../../TimingFrameRx.RxLinkUp').get())) throwFault(NO_TIMING_LINK);
    const id = await this.buffer.node<number>('../XpmMessageAligner.RxId').get();
    if (!isStandAlone && !isXpmPort(id)) throwFault(NO_XPM);
    return id & 0xff;
  }

  async setLinkId(index: number): Promise<number> {
    const id = this.linkKind * 2 ** 24 + index + 1;
    await this.buffer.node('../XpmMessageAligner.TxId').set(id);
    return id;
  }

  async hasLinkId(): Promise<boolean> {
    return (await this.buffer.node('../XpmMessageAligner.TxId').get()) !== 0;
  }

  canMerge(): Promise<boolean> {
    return this.buffer.node<boolean>('SlowUpdateAndL1.Supported').get();
  }

  async isConfigured(plan: ReceiverPlan): Promise<boolean> {
    const expected = Object.entries({ ...getBufferSettings(plan), MasterEnable: true });
    const readings = await this.buffer.readAll(expected.map(([name]) => name));
    return readings.every(({ value, error }, index) => !error && value === expected[index][1]);
  }

  protected async isTimingInternal(): Promise<boolean> {
    return false;
  }

  protected configureBuffer(plan: ReceiverPlan): Promise<void> {
    return this.buffer.setAll(getBufferSettings(plan));
  }
}

function getBufferSettings({ group, pauseThreshold, delayTicks }: ReceiverPlan): Record<string, number | string> {
  return { Partition: group, TriggerSource: 'XPM', PauseThreshold: pauseThreshold, TriggerDelay: delayTicks };
}
