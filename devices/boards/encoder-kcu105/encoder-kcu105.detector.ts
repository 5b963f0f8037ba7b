import type { Detector, DetectorRun, DetectorRunContext, StreamDescription } from '../../daq/detector.ts';
import type { ReceiverPlan } from '../../daq/run-control/plan.ts';
import { PipelineDetector } from '../../daq/pipeline-detector.ts';
import { beginEncoderRun, checkAxis } from '../../encoder/quadrature/encoder-run.ts';
import type { HomingSummary } from '../../blocks/quadrature-counter/homing-summary.ts';
import { EncoderDecoder } from '../../encoder/quadrature/payload-decoder.ts';
import { createConfigBlock, createEncoderPayload, describeAxis } from '../../encoder/quadrature/xtc2-blocks.ts';
import { LinkKind } from '../../blocks/message-aligner/message-aligner.ts';

export class EncoderDetector extends PipelineDetector implements Detector {
  protected readonly linkKind = LinkKind.encoder;
  private readonly counter = this.board.node('App.Fmc');
  private homingAtBeginRun: HomingSummary | undefined;

  createDecoder(): EncoderDecoder {
    return new EncoderDecoder();
  }

  async checkBeforeRun(): Promise<void> {
    await checkAxis(this.counter);
  }

  async beginRun(context: DetectorRunContext): Promise<DetectorRun> {
    const run = await beginEncoderRun(this.counter, this.layout, context);
    this.homingAtBeginRun = run.homing;
    return run;
  }

  async describeStream({ triggerDelayNs, pauseThreshold, delayTicks }: ReceiverPlan): Promise<StreamDescription> {
    const values = {
      'user.delay_ns': Math.round(triggerDelayNs),
      'expert.PauseThreshold': pauseThreshold,
      'expert.TriggerDelay': delayTicks,
      firmwareVersion: await this.board.node<number>('Core.AxiVersion.FpgaVersion').get(),
    };
    const { id } = this.layout;
    const axis = this.homingAtBeginRun ? [describeAxis(id, this.homingAtBeginRun)] : [];
    return { payload: createEncoderPayload(id), configuration: [{ block: createConfigBlock(id), values }, ...axis] };
  }
}
