import type { Node } from '../../tree/model/index.ts';
import { type EventPipeline, getTriggerBufferPath } from './event-pipeline.ts';
import type { ReceiverLayout } from './layout.ts';
import type { ReceiverPlan } from './run-control/plan.ts';
import { TimingDetector } from './timing-detector.ts';

/** Bypass mask that drops the timing message from each event, as the LCLS DAQ does. */
const BYPASS_TIMING_MESSAGE = 4;

/** The part of a Detector that is common to boards with an EventPipeline. */
export abstract class PipelineDetector extends TimingDetector {
  readonly stream: { readonly channel: number; readonly lane: number };
  private readonly pipeline: EventPipeline;

  constructor(board: Node, layout: ReceiverLayout, pipeline: EventPipeline) {
    super(board, layout, board.node(getTriggerBufferPath(pipeline)));
    this.pipeline = pipeline;
    this.stream = { channel: pipeline.channel, lane: 0 };
  }

  async configure(plan: ReceiverPlan): Promise<void> {
    await this.setDiscarding(true);
    await this.configureBuffer(plan);
    await this.board.node(this.pipeline.eventBuilder).setAll({ Bypass: BYPASS_TIMING_MESSAGE, Timeout: 0 });
    await this.configureDetector();
    await this.board.node('StartRun').exec();
  }

  setDiscarding(isDiscarding: boolean): Promise<void> {
    return this.board.node(`${this.pipeline.eventBuilder}.Blowoff`).set(isDiscarding);
  }

  async disconnect(): Promise<void> {
    await this.board.node('StopRun').exec();
  }

  /** Programs the detector-specific registers during `configure`, while the event builder discards its input. */
  protected async configureDetector(): Promise<void> {}

  protected override isTimingInternal(): Promise<boolean> {
    return this.board.node<boolean>(`${this.pipeline.timingRx}.TimingPhyMonitor.UseMiniTpg`).get();
  }
}
