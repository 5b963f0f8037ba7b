import type { Node } from '../../../tree/model/index.ts';
import type { Detector, StreamDescription } from '../../daq/detector.ts';
import { NO_PAYLOAD } from '../../daq/recorder/source-stream.ts';
import type { ReceiverLayout } from '../../daq/layout.ts';
import type { ReceiverPlan } from '../../daq/run-control/plan.ts';
import { TimingDetector } from '../../daq/timing-detector.ts';
import { LinkKind } from '../../blocks/message-aligner/message-aligner.ts';
import { TdetDecoder } from './payload-decoder.ts';
import { TDET_LANES } from '../../blocks/tdet/tdet.ts';
import { createTimingPayload } from './xtc2-blocks.ts';

class TdetDetector extends TimingDetector implements Detector {
  readonly stream = { channel: 0, lane: this.layout.lane };
  protected readonly linkKind = LinkKind.tdet;
  private readonly semi = this.board.node('PcieControl.DevKcu1500.TDetSemi');

  async configure(plan: ReceiverPlan): Promise<void> {
    await this.setDiscarding(true);
    await this.buffer.node('ResetCounters').exec();
    await this.configureBuffer(plan);
    await this.buffer.node('MasterEnable').set(true);
    await this.semi.node(`Length_${plan.lane}`).set(plan.length);
    await this.setDiscarding(false);
  }

  setDiscarding(isDiscarding: boolean): Promise<void> {
    const enable = `Enable_${this.layout.lane}`;
    const clear = `Clear_${this.layout.lane}`;
    return this.semi.setAll(isDiscarding ? { [enable]: 0, [clear]: 1 } : { [clear]: 0, [enable]: 1 });
  }

  async disconnect(): Promise<void> {
    await this.buffer.node('MasterEnable').set(false);
    await this.setDiscarding(true);
  }

  createDecoder(): TdetDecoder {
    return new TdetDecoder(this.layout.length === 0);
  }

  /**
   * Describes the recorded stream. With a nonzero length the payload is a test pattern, so only timestamps are
   * recorded.
   */
  async describeStream(): Promise<StreamDescription> {
    return { payload: this.layout.length === 0 ? createTimingPayload(this.layout.id) : NO_PAYLOAD };
  }
}

export async function loadTdetDetector(board: Node, layout: ReceiverLayout): Promise<Detector> {
  const card = board.node('PcieControl.DevKcu1500');
  // Trigger buffers 4 to 7 belong to the card's second PCIe endpoint.
  const firstBuffer = (await card.node('AxiPcieCore.AxiVersion.DRIVER_TYPE_ID_G').get()) === 0 ? 0 : TDET_LANES;
  const buffer = card.node(`TDetTiming.TriggerEventManager.TriggerEventBuffer[${firstBuffer + layout.lane}]`);
  return new TdetDetector(board, layout, buffer);
}
